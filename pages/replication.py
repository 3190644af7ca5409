"""The paper's ten claims, and a verdict on each."""

from core.ui import page

page.draw("replication")
