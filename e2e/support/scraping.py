"""One scrape of the operator's metrics."""

from prometheus_client.parser import text_string_to_metric_families

from sluiceway.sandbox import local_operator


class Scrape:
    def __init__(self, url):
        self.text = local_operator.fetch(url)

    def samples(self, name, /, **labels):
        """The series of this name that have these labels, whatever others they have."""
        lines = "".join(line for line in self.text.splitlines(keepends=True) if line.startswith(name))
        return [
            sample
            for family in text_string_to_metric_families(lines)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]

    def value(self, name, /, **labels):
        """The sum of those series, or None if there is none."""
        samples = self.samples(name, **labels)
        return sum(sample.value for sample in samples) if samples else None
