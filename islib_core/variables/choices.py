"""The inputs that a model gets, after the engineer's ticks."""

from collections.abc import Sequence

from islib_core.data.table import Input
from islib_core.errors import SettingsError
from islib_core.variables.selection import Selection
from islib_core.variables.settings import InputChoices


def chosen_inputs(
    selection: Selection | None, choices: InputChoices, tags: Sequence[str], target: str | None
) -> tuple[Input, ...] | None:
    """The selection with the ticks applied; without one, the `tags` that are not dropped.

    None means all tags. A tick on a tag that is no longer in the data, or is now forbidden, lapses.
    """
    present, dropped = set(tags) - {target}, set(choices.dropped_tags)
    if selection is not None:
        inputs = [each for each in ticked(selection, choices) if each.tag in present]
    elif present & dropped:
        inputs = [Input(tag) for tag in tags if tag != target and tag not in dropped]
    else:
        return None
    if not inputs:
        raise SettingsError("No input is left. Tick at least one, or leave out fewer tags.")
    return tuple(inputs)


def ticked(selection: Selection, choices: InputChoices) -> list[Input]:
    """The selected inputs and the added ones, without those that were unticked or left out."""
    barred = {*choices.dropped_tags, *selection.settings.forbidden_tags, selection.target}
    inputs = dict.fromkeys([*selection.inputs, *(Input(*pair) for pair in choices.added)])
    return [each for each in inputs if each.tag not in barred and each not in choices.removed]


def with_tick(selection: Selection, choices: InputChoices, item: Input, use: bool) -> InputChoices:
    """The choices after ticking or unticking one input."""
    added = [pair for pair in choices.added if pair != item]
    removed = [pair for pair in choices.removed if pair != item]
    if use != (item in selection.inputs):
        (added if use else removed).append(item)
    dropped = [tag for tag in choices.dropped_tags if not (use and tag == item.tag)]
    return choices.changed(added=added, removed=removed, dropped_tags=dropped)
