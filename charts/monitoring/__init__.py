"""The source of the chart's Grafana dashboards and Prometheus alerts. `python -m charts.monitoring` writes them."""
