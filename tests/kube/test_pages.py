"""Which replies count as an empty list."""

import asyncio
import types

import pytest

from sluiceway.api import resources
from sluiceway.kube import client, errors


def listed(reply):
    class Answered(client.Client):
        async def _send(self, *_):
            return reply

    async def read():
        api = Answered(types.SimpleNamespace(server="https://127.0.0.1"))
        return [item async for page in api.pages(resources.WORKLOADS) for item in page]

    return asyncio.run(read())


@pytest.mark.parametrize("items", [b"", b',"items":null', b',"items":[]'])
def test_an_empty_list_has_three_spellings(items):
    assert listed(b'{"kind":"ValidatingAdmissionPolicyList","metadata":{}%s}' % items) == []


@pytest.mark.parametrize("reply", [b'{"kind":"Status","metadata":{}}', b'{"metadata":{}}', b"{}"])
def test_another_reply_is_no_empty_list(reply):
    with pytest.raises(errors.Unknown):
        listed(reply)
