import subprocess
import sys

import pytest

from core.study.people import with_article
from helpers import ROOT


@pytest.mark.parametrize(
    "profession",
    [
        "a UPS driver",
        "an HVAC technician",
        "a NASA engineer",
        "an SEO specialist",
        "an R&D manager",
        "an MP",
        "a UX designer",
        "an HR manager",
        "a TV host",
        "an X-ray technician",
        "an heir",
        "a hunter",
        "a union rep",
        "an umpire",
        "an usher",
        "an undertaker",
        "a urologist",
        "an émigré",
    ],
)
def test_the_article_follows_the_sound(profession):
    assert with_article(profession.split(" ", 1)[1]) == profession


def test_the_built_in_study_loads_no_grammar_library():
    script = (
        "import sys; from core.engine.run.plan import Lists, make_plan; make_plan(Lists()); "
        "print({'inflect', 'lemminflect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"
