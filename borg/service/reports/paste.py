"""What an agent would be told about an error, and why, for a person to inspect. Nothing is logged or sent."""

from typing import NamedTuple

from borg.match.rank import Judged
from borg.service.core import lookup
from borg.service.core.limits import MAX_RESULTS
from borg.service.core.query import read_query
from borg.service.core.read import describe
from borg.service.core.team import Team
from borg.service.core.workspace import Workspace
from borg.signature import Signature
from borg.store import queries
from borg.trace.fields import Document
from borg.trace.scrubbed import safe_id


class ExplainedResult(NamedTuple):
    judged: Judged
    trace: Document
    reasons: list[str]


class ExplainedLookup(NamedTuple):
    signature: Signature
    results: list[ExplainedResult]
    unserved: list[Document]  # Traces of this very error that a lookup passes over.


def explain_lookup(workspace: Workspace, error: str, project_id: str) -> ExplainedLookup:
    project_id = safe_id(project_id, workspace.scrubber)
    local = workspace._replace(team=Team(), caller=workspace.caller._replace(project_id=project_id))
    query = read_query(workspace.scrubber, workspace.caller, error)
    if not query.signature.headline:
        return ExplainedLookup(query.signature, [], [])
    found = lookup.find(local, query)
    reasons = found.explanations()
    described = describe(workspace, [item.stored for item in found.judged.values()])
    results = [ExplainedResult(found.judged[trace["id"]], trace, reasons[trace["id"]]) for trace in described]
    unserved = queries.unserved_for_error(workspace.database, query.signature.key, project_id, MAX_RESULTS)
    return ExplainedLookup(query.signature, results, describe(workspace, unserved))
