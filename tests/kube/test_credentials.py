import pytest
import yaml

from sluiceway.kube import credentials, errors


def kubeconfig(name, **fields):
    config = {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": f"{name}-namespace"}}],
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.test"}}],
        "users": [{"name": name, "user": {"token": "hidden"}}],
    }
    return yaml.safe_dump(config | fields)


def test_of_several_files_the_first_chooses_the_context(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).write_text(kubeconfig(name))
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path}/missing:{tmp_path}/a:{tmp_path}/b")
    assert (credentials.load().server, credentials.load().namespace) == ("https://a.test", "a-namespace")
    assert credentials.load(context="b").server == "https://b.test"
    assert credentials.load(tmp_path / "b").server == "https://b.test"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "config").write_text(kubeconfig("a"), encoding=encoding, newline="\r\n")
    assert credentials.load(tmp_path / "config").server == "https://a.test"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        ("", "empty"),
        ("just text", "not a kubeconfig"),
        ("token: hidden\n\tusers: [", "not valid YAML at line 2"),
        (kubeconfig("a", **{"current-context": ""}), "no current-context"),
        (kubeconfig("a", **{"current-context": "gone"}), "gone"),
        (kubeconfig("a", clusters=[{"name": "a", "cluster": {}}]), "no server"),
        (kubeconfig("a", clusters=[{"name": "a", "cluster": {"server": "s", "proxy-url": "socks4://p"}}]), "socks5://"),
        (kubeconfig("a", users=[{"name": "a", "user": {"as-groups": ["admins"]}}]), "need a user"),
        (kubeconfig("a", users=[{"name": "a", "user": {"as": "ada", "as-groups": "admins"}}]), "must be lists"),
        (kubeconfig("a", users=[{"name": "a", "user": {"tokenFile": "/no/such/token"}}]), "/no/such/token"),
        (
            kubeconfig("a", users=[{"name": "a", "user": {"exec": {"apiVersion": "v1", "command": "/no/plugin"}}}]),
            "/no/plugin",
        ),
    ],
)
def test_an_unusable_kubeconfig_gives_one_line_with_the_cause_and_the_remedy(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "config").write_text(content)
    with pytest.raises(errors.SetupError, match=rf"\A[^\n]*{cause}[^\n]*--kubeconfig[^\n]*\Z") as raised:
        credentials.load(tmp_path / "config")
    assert "hidden" not in str(raised.value)
