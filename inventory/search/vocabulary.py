"""Which workspaces can have an address that contains a word, without reading every address."""

import re
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from inventory.models import Vocabulary, Workspace

# Lower case only, since the two databases disagree on the case of other letters.
_PIECE = re.compile(r"[a-z0-9_-]+")


def learn(workspace: Workspace, addresses: Iterable[str]) -> None:
    """Call it on the locked workspace, with each address that gets a span."""
    pieces = set(_PIECE.findall(" ".join(addresses).lower()))
    if not pieces:
        return
    row = Vocabulary.objects.filter(workspace=workspace)
    known = row.values_list("pieces", flat=True).first()
    if known is None:
        Vocabulary.objects.create(workspace=workspace, pieces=" ".join(sorted(pieces)))
    elif not pieces.issubset(held := known.split()):
        row.update(pieces=" ".join(sorted(pieces.union(held))))


def learn_anew(workspace: Workspace) -> None:
    """After addresses have been masked, since a key can be a secret."""
    Vocabulary.objects.filter(workspace=workspace).delete()
    learn(workspace, workspace.span_set.values_list("address", flat=True).distinct())


def naming(word: str, scope: Q) -> QuerySet[Vocabulary, int]:
    wanted = (Q(pieces__contains=piece) for piece in _PIECE.findall(word.lower())[-3:])
    return Vocabulary.objects.filter(scope, *wanted).values_list("workspace", flat=True)
