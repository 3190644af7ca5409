"""The paper's claims put to the test."""

from core.ui import page

page.draw("replication", beside_title=["topic"])
