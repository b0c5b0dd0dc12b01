"""A quiz should reward knowing the subject, and no habit of its authors."""

import pytest
from support import course_pages

from coursekit.publishing.source.quiz import Question

QUIZZES = {
    page.name: [block for block in page.blocks if isinstance(block, Question)]
    for page in course_pages()
    if page.is_lesson
}


@pytest.mark.parametrize("pick", [max, min])
@pytest.mark.parametrize("lesson", QUIZZES)
def test_picking_by_length_gets_at_most_half_of_a_quiz(lesson, pick):
    picked = [pick(q.options, key=lambda option: len(option.text)) for q in QUIZZES[lesson]]
    assert sum(option.is_right for option in picked) <= len(picked) / 2
