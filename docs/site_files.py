"""A MkDocs hook. The site has the repository's own layout, so that one relative link works in both."""

from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PUBLISHED = (
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "docs/**/*.md",
    "docs/images/*",
    "examples/**/*.yaml",
    "charts/sluiceway/files/alerts.yaml",
    "e2e/conformance/README.md",
    "operator/sluiceway/jobs/kinds/kinds.yaml",
)


def on_files(files, config):
    of_the_theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path.relative_to(ROOT) for pattern in PUBLISHED for path in sorted(ROOT.glob(pattern))]
    return Files(of_the_theme + [File(str(path), str(ROOT), config.site_dir, True) for path in paths])
