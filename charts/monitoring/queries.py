"""PromQL that stays right with several replicas and across a change of leader."""

JOB = 'job="$job"'
RATE = "$__rate_interval"


def select(name: str, *matchers: str) -> str:
    return f"{name}{{{', '.join([JOB, *matchers])}}}"


def leader(name: str, *matchers: str) -> str:
    """A gauge as the leader sees it. For a moment two replicas may both claim to lead, hence the `max`."""
    series = select(name, 'replica_role!="follower"', *matchers)
    return f"max without (instance, pod, replica_role) ({series})"


def total(by: str, query: str) -> str:
    return f"sum by ({by}) ({query})" if by else f"sum({query})"


def rate(by: str, name: str, *matchers: str) -> str:
    return total(by, f"rate({select(name, *matchers)}[{RATE}])")


def in_range(by: str, name: str, *matchers: str) -> str:
    """How often it happened in the time shown. `increase` alone misses the events that a series begins with."""
    series = select(name, *matchers)
    begun = f"max_over_time({series}[$__range]) unless {series} offset $__range"
    return f"round({total(by, f'({begun}) or increase({series}[$__range])')}) > 0"


def quantile(fraction: float, by: str, name: str, *matchers: str) -> str:
    return f"histogram_quantile({fraction}, {rate(by + ', le' if by else 'le', f'{name}_bucket', *matchers)})"


def resource_hours(*matchers: str) -> str:
    """Each replica counts all consumption, but only while it lives. So the `max` is taken at each step."""
    series = select("sluiceway_local_queue_resource_seconds_total", *matchers)
    held = total("queue, resource", f"max by (queue, flavor, resource) (rate({series}[{RATE}]))")
    return f"sum_over_time({held}[$__range:$__interval]) * $__interval_ms / 3600000 > 0"
