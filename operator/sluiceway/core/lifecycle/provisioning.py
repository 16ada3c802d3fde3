"""What a Workload's status says about provisioned nodes, and when that stops being true."""

from sluiceway.api import conditions, models, names, times
from sluiceway.core import admission_checks
from sluiceway.core.inputs import catalog
from sluiceway.core.lifecycle.status_draft import Draft


def revise(draft: Draft, objects: catalog.Catalog) -> None:
    states, marks = draft.status.admission_checks, draft.status.out_of_stock_flavors
    # Quota can be given back without an eviction. The request goes with it, and the nodes may too.
    if states and draft.record.status.admission and not draft.status.admission:
        again = (admission_checks.reset((e,), draft.now)[0] if _provisioned(e, objects) else e for e in states)
        draft.update(admission_checks=tuple(again))
    if marks:
        started = draft.is_true(conditions.ADMITTED) and not draft.record.is_true(conditions.ADMITTED)
        kept = () if started else tuple(each for each in marks if not draft.passed(times.seconds(each.until)))
        draft.update(out_of_stock_flavors=kept)


def _provisioned(state: models.AdmissionCheckState, objects: catalog.Catalog) -> bool:
    check = objects.admission_checks.get(state.name)
    return state.state == "Ready" and check is not None and check.spec.controller_name == names.PROVISIONING_CONTROLLER
