"""AdmissionCheck."""

from typing import Annotated

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.schema import DNS_LABEL, Model, Name, ShortName, doc, rule


class AdmissionCheckParameters(Model, frozen=True, kw_only=True):
    api_group: Annotated[Name, doc("The object's API group.")]
    kind: Annotated[str, doc("The object's kind.", maxLength=63, pattern=f"^(?i){DNS_LABEL}$")]
    name: Annotated[ShortName, doc("The object's name.")]


class AdmissionCheckSpec(Model, frozen=True, kw_only=True):
    controller_name: Annotated[
        str,
        doc("The controller that answers this check. Cannot be changed.", minLength=1, maxLength=253),
        rule("self == oldSelf", "cannot be changed: delete the AdmissionCheck and create it again"),
    ] = ""
    parameters: Annotated[AdmissionCheckParameters | None, doc("An object with the controller's settings.")] = None
    retry_delay_minutes: Annotated[int | None, doc("A v1beta1 field that has no effect.")] = None


class AdmissionCheckStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("The check's controller sets Active once it is ready to answer.")] = ()


class AdmissionCheck(Model, frozen=True, kw_only=True):
    """A step that another controller must approve before a workload with quota may start."""

    metadata: ObjectMeta
    spec: Annotated[AdmissionCheckSpec, doc("Who answers.", required=["controllerName"])] = AdmissionCheckSpec()
    status: Annotated[AdmissionCheckStatus, doc("Whether the check is in service.")] = AdmissionCheckStatus()
