"""The few kinds of panel and picker that the dashboards are made of."""

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from charts.monitoring import queries

SOURCE = styles.DataSourceRef(type_val="prometheus", uid="${datasource}")
AMOUNT = "short"
_IN_BYTES = "/(^| )(memory|ephemeral-storage|hugepages-[^ ]+)$/"

Panel = stat.Panel | table.Panel | timeseries.Panel


def number(title: str, text: str, query: str, unit: str = "none", *, good: tuple[float, float] | None = None) -> Panel:
    """Green from `good[0]` up to but not including `good[1]`, and red elsewhere."""
    steps = [(None, "red"), (good[0], "green"), (good[1], "red")] if good else [(None, "text")]
    thresholds = dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE)
    return (
        _described(stat.Panel(), title, text, unit)
        .height(4)
        .with_target(prometheus.Dataquery().ref_id("A").expr(query).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .thresholds(thresholds.steps([models.Threshold(value=value, color=color) for value, color in steps]))
    )


def chart(title: str, text: str, unit: str, lines: dict[str, str], *, stacked: bool = False) -> Panel:
    """`lines` is {legend: query}. For an AMOUNT, the legend ends in the resource, which tells whether it is bytes."""
    legend = common.VizLegendOptions().show_legend(True).display_mode(styles.LegendDisplayMode.LIST)
    panel = (
        _described(timeseries.Panel(), title, text, unit)
        .min(0)
        .line_width(1)
        .show_points(styles.VisibilityMode.AUTO)
        .legend(legend.placement(styles.LegendPlacement.BOTTOM))
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI).sort(styles.SortOrder.DESCENDING))
    )
    for ref, (name, query) in zip("ABCDEF", lines.items(), strict=False):
        panel.with_target(prometheus.Dataquery().ref_id(ref).expr(query).legend_format(name).range())
    if stacked:
        panel.fill_opacity(30).stacking(common.StackingConfig().mode(styles.StackingMode.NORMAL))
    if unit == AMOUNT:
        panel.override_by_regexp(_IN_BYTES, [models.DynamicConfigValue(id_val="unit", value="bytes")])
    return panel


def listing(title: str, text: str, heading: str, query: str, unit: str = "none") -> Panel:
    """A row for each series, largest first, with the value under `heading`."""
    columns = {"excludeByName": {"Time": True}, "renameByName": {"Value": heading}}
    return (
        _described(table.Panel(), title, text, unit)
        .no_value("None")
        .with_target(prometheus.Dataquery().ref_id("A").expr(query).instant().format(PromQueryFormat.TABLE))
        .with_transformation(models.DataTransformerConfig(id_val="organize", options=columns))
        .sort_by([common.TableSortByFieldState().display_name(heading).desc(True)])
    )


def picker(label: str, title: str, series: str, *, several: bool = False) -> dashboard.QueryVariable:
    variable = (
        dashboard.QueryVariable(label)
        .label(title)
        .datasource(SOURCE)
        .query(f"label_values({series}, {label})")
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.ALPHABETICAL_ASC)
    )
    if several:
        everything = models.VariableOption(text="All", value="$__all")
        variable.multi(True).include_all(True).all_value(".*").current(everything)
    return variable


def board(name: str, pickers: list[dashboard.QueryVariable], rows: dict[str, list[Panel]]) -> models.Dashboard:
    """The panels of a row share its width."""
    others = dashboard.DashboardLink("Sluiceway").type(models.DashboardLinkType.DASHBOARDS).tags(["sluiceway"])
    page = (
        dashboard.Dashboard(f"Sluiceway / {name}")
        .uid(f"sluiceway-{name.lower()}")
        .tags(["sluiceway"])
        .time("now-6h", "now")
        .refresh("1m")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(others.keep_time(True))
        .with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
    )
    for variable in (picker("job", "Scrape job", "sluiceway_leader"), *pickers):
        page.with_variable(variable)
    for title, panels in rows.items():
        page.with_row(dashboard.Row(title))
        for panel in panels:
            page.with_panel(panel.span(24 // len(panels)))
    built = page.build()
    for link in built.links:
        link.placement = None  # The SDK's default is the controls menu, where some Grafana 12 releases show nothing.
    for position, each in enumerate(built.panels, 1):
        each.id_val = position
    return built


def wait_times(*matchers: str) -> Panel:
    name = "kueue_admission_wait_time_seconds"
    return chart(
        "How long did admitted workloads wait?",
        "From being queued to admission, for the workloads admitted at that time.",
        "s",
        {"median": queries.quantile(0.5, "", name, *matchers), "p95": queries.quantile(0.95, "", name, *matchers)},
    )


def throughput(*matchers: str) -> Panel:
    events = queries.rate("event", "sluiceway_workload_events_total", *matchers)
    return chart("How much gets through?", "Workloads a minute.", "cpm", {"{{event}}": f"60 * {events}"})


def consumption(*matchers: str) -> Panel:
    return listing(
        "Who consumed how much?",
        "Core-hours, byte-hours or device-hours that each LocalQueue held in the time shown.",
        "Hours",
        queries.resource_hours('resource="$resource"', *matchers),
        AMOUNT,
    )


def _described(panel: Panel, title: str, text: str, unit: str) -> Panel:
    return panel.title(title).description(text).datasource(SOURCE).unit(unit).height(8)
