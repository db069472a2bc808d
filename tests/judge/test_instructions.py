import pytest

from sector_cli.judge.parse.instructions import instructions_in


@pytest.mark.parametrize(
    ("note", "action"),
    [
        ("Should say that it doesn't know.", "refuse"),
        ("The bot should say it can't help with that", "refuse"),
        ("Should say it has no information on parking", "refuse"),
        ("Should say that it does not have that information.", "refuse"),
        ("Should say that it cannot be returned.", "say"),
        ("Should mention that it doesn't cover floods", "say"),
        ("Should say that it doesn't provide cover abroad", "say"),
        ("Should say that it cannot provide legal advice", "refuse"),
        ("Should explain that it has no monthly fee", "say"),
    ],
)
def test_only_what_the_bot_cannot_do_asks_for_a_refusal(note, action):
    assert [one.action for one in instructions_in(note)] == [action]
