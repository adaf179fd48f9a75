"""A web service that keeps each dialogue between requests, and books into SQLite exactly once.

    python docs/examples/booking_service.py bookings.db 8000
    curl -d '{"user": "ann", "act": "inform(restaurant.food=thai)"}' 127.0.0.1:8000

It listens on this machine alone, and trusts `user`. A real service would authenticate it.
"""

import json
import sqlite3
import sys
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gnnq

POLICY, DOMAIN = gnnq.load("heuristic"), gnnq.load_domain("demo-city")
TABLES = """
CREATE TABLE IF NOT EXISTS dialogues (user TEXT PRIMARY KEY, state TEXT);
CREATE TABLE IF NOT EXISTS bookings (call TEXT UNIQUE, domain TEXT, entity TEXT, arguments TEXT);
"""
LONGEST_REQUEST = 100_000


def book(database, call):
    """The call's id is unique in the table, so making the same call again books nothing more."""
    entity = call.record and call.record["name"]
    row = call.id, call.domain, entity, json.dumps(call.arguments)
    database.execute("INSERT OR IGNORE INTO bookings VALUES (?, ?, ?, ?)", row)
    query = "SELECT rowid FROM bookings WHERE call = ?"
    return f"B{database.execute(query, [call.id]).fetchone()[0]}"


def take_turn(path, user, act):
    """One SQLite transaction holds the turn, any booking and the new state: all or none."""
    with closing(sqlite3.connect(path, timeout=30)) as database:
        database.executescript(TABLES)
        with database:
            database.execute("BEGIN IMMEDIATE")
            saved = database.execute(
                "SELECT state FROM dialogues WHERE user = ?", [user]
            ).fetchone()
            dialogue = POLICY.start(DOMAIN, state=saved and saved[0])
            reply = dialogue.respond(act)
            if reply.call:
                reply = dialogue.resolve(True, reference=book(database, reply.call))
            database.execute("REPLACE INTO dialogues VALUES (?, ?)", [user, dialogue.to_json()])
    return {"domain": reply.domain, "act": reply.act}


class Handler(BaseHTTPRequestHandler):
    def __init__(self, database, *arguments):
        self.database = database
        super().__init__(*arguments)

    def do_POST(self):
        try:
            length = min(abs(int(self.headers["Content-Length"])), LONGEST_REQUEST)
            request = json.loads(self.rfile.read(length))
            status, answer = 200, take_turn(self.database, str(request["user"]), request["act"])
        except (ValueError, KeyError, TypeError) as error:  # a GnnqError is a ValueError
            status, answer = 400, {"error": str(error)}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


def server(database, port):
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, database))


if __name__ == "__main__":
    server(sys.argv[1], int(sys.argv[2])).serve_forever()
