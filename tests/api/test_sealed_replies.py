import base64
import random

import pytest
from cryptography.exceptions import InvalidTag

from sluiceway.api import sealed_replies


@pytest.mark.parametrize(("size", "parts"), [(0, 1), (1000, 1), (3 * sealed_replies.PART_BYTES, 4)])
def test_a_reply_of_any_size_opens_for_its_asker_alone(size, parts):
    reply = random.Random(0).randbytes(size)
    asker = sealed_replies.Recipient()
    sealed = sealed_replies.seal(reply, asker.reply_key)
    assert len(sealed) == parts
    assert all(len(base64.b64decode(part)) <= sealed_replies.PART_BYTES for part in sealed)
    assert asker.open(sealed) == reply
    with pytest.raises(InvalidTag):
        sealed_replies.Recipient().open(sealed)
