"""Write what each asked figure says into its questions.toml: python -m scripts.record_results [03]

A figure that says anything else gives no verdict. So check first that the answer is still right.
"""

import json
import re
import sys
from pathlib import Path

from tests.support.notebooks import LESSONS, lesson, says

for number in sys.argv[1:] or LESSONS:
    explore = lesson(number).namespace["explore"]
    path = Path(explore.__file__).with_name("questions.toml")
    text = re.sub(r"^shows = \[\n(.+\n)+?\]\n", "", path.read_text(encoding="utf-8"), flags=re.M)
    asked = {figure.question: figure for figure in lesson(number).figures.values()}
    for name, question in explore.QUESTIONS.items():
        if figure := asked.get(question):
            said = says(figure), says(figure, **figure.values(figure.settled_state))
            shows = "".join(f"  {json.dumps(each, ensure_ascii=False)},\n" for each in said)
            end = re.search(rf"^\[{name}\]\n(.+\n)+", text, re.M).end()
            text = f"{text[:end]}shows = [\n{shows}]\n{text[end:]}"
    path.write_text(text, encoding="utf-8")
