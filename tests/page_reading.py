"""What a page run by `visit` shows."""

import json
import re
from html import unescape


def html(app, kind=""):
    bodies = (element.proto.body for element in app.get("html"))
    return "\n".join(body for body in bodies if f'class="np-{kind}' in body.partition(">")[0])


def text(app, kind=""):
    return unescape(re.sub("<[^>]+>", "", html(app, kind)))


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
