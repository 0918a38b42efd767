"""Reads one connection string from each line, and prints as JSON the login that PyMongo finds in each."""

import json
import sys

from pymongo import uri_parser  # type: ignore[import-not-found, unused-ignore]


def login(string: str) -> dict[str, object]:
    # The two schemes carry a login alike, and this one needs no DNS.
    parsed = uri_parser.parse_uri(string.replace("mongodb+srv://", "mongodb://", 1))
    options = {name.lower(): value for name, value in parsed["options"].items()}
    return {
        "username": parsed["username"],
        "password": parsed["password"],
        "source": options.get("authsource"),
        "mechanism": options.get("authmechanism"),
    }


print(json.dumps([login(line) for line in sys.stdin.read().splitlines()]))
