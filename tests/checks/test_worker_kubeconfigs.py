import pytest
import yaml

from sluiceway.checks.multikueue import kubeconfigs

EVERYTHING = "ExecPlugins", "FilePaths", "PlainHTTP", "Proxies"
TOKEN = "not-to-be-quoted"


def kubeconfig(cluster=None, user=None):
    return {
        "current-context": "here",
        "contexts": [{"name": "here", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"} | (cluster or {})}],
        "users": [
            {"name": "unused", "user": {"exec": {"command": "x"}}},
            {"name": "u", "user": {"token": TOKEN} | (user or {})},
        ],
    }


@pytest.mark.parametrize(
    ("cluster", "user", "permission"),
    [
        ({}, {"exec": {"command": "true"}}, "ExecPlugins"),
        *(({}, {key: "file"}, "FilePaths") for key in ("tokenFile", "client-certificate", "client-key")),
        ({"certificate-authority": "file"}, {}, "FilePaths"),
        ({"server": "http://127.0.0.1:1"}, {}, "PlainHTTP"),
        ({"proxy-url": "http://127.0.0.1:1"}, {}, "Proxies"),
        ({"insecure-skip-tls-verify": True}, {}, None),
        *(({}, {key: "x"}, None) for key in ("auth-provider", "username", "as", "as-groups", "not-yet-invented")),
    ],
)
def test_whatever_reaches_beyond_the_secret_needs_the_admins_leave(cluster, user, permission):
    content = yaml.safe_dump(kubeconfig(cluster, user)).encode()
    with pytest.raises(kubeconfigs.Insecure, match=permission or "never allowed"):
        kubeconfigs.vetted(content, [each for each in EVERYTHING if each != permission])
    if permission:
        assert kubeconfigs.vetted(content, [permission])["users"][0]["user"] == {"token": TOKEN} | user


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_current_context_is_kept(encoding):
    text = yaml.safe_dump(kubeconfig({"insecure-skip-tls-verify": False})).replace("\n", "\r\n")
    vetted = kubeconfigs.vetted(text.encode(encoding), ())
    assert [each["user"] for each in vetted["users"]] == [{"token": TOKEN}]
    assert vetted["clusters"][0]["cluster"] == {"server": "https://127.0.0.1:1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a kubeconfig"),
        (f"users: [{TOKEN}", "not valid YAML"),
        (TOKEN, "not a kubeconfig"),
        (yaml.safe_dump(kubeconfig() | {"current-context": TOKEN}), "the context that it is to use is not in it"),
        (yaml.safe_dump(kubeconfig({"server": "127.0.0.1"})), "must start with https://"),
    ],
)
def test_a_broken_one_is_named_without_being_quoted(text, cause):
    with pytest.raises(kubeconfigs.Unreadable, match=cause) as raised:
        kubeconfigs.vetted(text.encode(), ())
    assert TOKEN not in str(raised.value)
