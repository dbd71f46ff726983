"""Takes the code out of a model's reply, in time that is linear in its length."""

from __future__ import annotations

import re
from typing import Any, Iterator, Mapping, Sequence, Union

Reply = Union[str, Mapping[str, Any], Sequence[Mapping[str, Any]], None]

_OTHER_NAMES = {"py": "python", "py3": "python", "python3": "python", "c++": "cpp", "cc": "cpp", "cxx": "cpp",
                "js": "javascript", "node": "javascript", "nodejs": "javascript", "ts": "typescript"}
_TAG = re.compile(r"[\w+#]*")
_MARGIN = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?")  # with the marker of a list's item


def usual_name(language: str) -> str:
    return _OTHER_NAMES.get(language.lower(), language.lower())


def extract_code(reply: Reply, language: str = "python") -> str:
    """After any thinking, the last fenced block in that language, or else the last that names none, or ""."""
    answer = _text_of(reply).rpartition("</think>")[2].partition("<think>")[0]
    last = {usual_name(tag): code for tag, code in _blocks(answer) if code.strip()}
    return last.get(usual_name(language), last.get("", ""))


def _text_of(reply: Reply) -> str:
    if reply is None or isinstance(reply, str):
        return reply or ""
    messages = [reply] if isinstance(reply, Mapping) else list(reply)
    if not all(isinstance(message, Mapping) for message in messages):
        raise TypeError("A reply must be a string, a chat message or a list of chat messages.")
    own = [message for message in messages if message.get("role", "assistant") == "assistant"]
    content = own[-1].get("content") if own else None
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """The tag and the code of each block."""
    fence, tag, indent = "", "", 0
    lines: list[str] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        before, ticks, after = line.partition("```")
        info = after.lstrip("`")
        ticks += after[:len(after) - len(info)]
        margin = len(line) - len(line.lstrip(" \t"))
        named = "" if "`" in info else _TAG.findall(info.strip()[:40])[0]
        if fence:
            starts_line = len(before) == margin
            # One that is indented further is part of a docstring or the like.
            is_code = margin >= indent + 4 if starts_line else info.strip()[:2] not in ("", "</")
            if len(ticks) < len(fence) or is_code:
                lines.append(line[min(margin, indent):])
                continue
            if not starts_line:
                lines.append(before[min(margin, indent):])
            yield tag, "\n".join(lines) + "\n"
            fence = ""
            if not named or named != info.rstrip():
                continue
        if ticks and "`" not in info and (len(before) == margin or named == info.strip() != ""):
            indent = len(before) if _MARGIN.fullmatch(before) else 0
            fence, tag, lines = ticks, named, []
    if fence:
        yield tag, "\n".join(lines).rstrip("\n") + "\n"
