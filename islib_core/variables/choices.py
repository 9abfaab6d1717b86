"""The inputs that a model gets, after the engineer's ticks."""

from collections.abc import Collection, Sequence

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
    kept = [tag for tag in tags if tag != target and tag not in choices.dropped_tags]
    if selection is None:
        if not set(choices.dropped_tags) & set(tags):
            return None
        inputs = [Input(tag) for tag in kept]
    else:
        allowed = set(kept) - set(selection.settings.forbidden_tags)
        ticked = dict.fromkeys([*selection.inputs, *(Input(*pair) for pair in choices.added)])
        inputs = [each for each in ticked if each.tag in allowed and each not in choices.removed]
    if not inputs:
        raise SettingsError("No input is left. Tick at least one, or leave out fewer tags.")
    return tuple(inputs)


def choices_for(selection: Selection, ticked: Collection[Input]) -> InputChoices:
    """The changes that turn the selection into `ticked`."""
    selected = selection.inputs
    return InputChoices.of(
        added=tuple(tuple(each) for each in ticked if each not in selected),
        removed=tuple(tuple(each) for each in selected if each not in ticked),
    )
