import sys
from typing import TYPE_CHECKING

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options, printable
from gnnq.errors import GnnqError

if TYPE_CHECKING:
    from gnnq.language.chat import Chat

HELP = "Type English, or acts such as inform(area=north). Also: /beliefs, /q, /heard, /quit."


def add_arguments(parser: ArgumentParser) -> None:
    options.add_policy(parser, default="gnn-plus.universal")
    options.add_policy_domain(parser)
    parser.add_argument("--seed", type=int, help="fixes the system's random choices")


def run(args: Namespace) -> None:
    from gnnq.language.chat import Chat

    chat = Chat(options.load_policy(args), args.domain, args.seed)
    print(printable(f"{HELP}\n\ngnnq: {chat.greeting}"))
    while not chat.reply.done:
        try:
            line = input("you:  ").strip()
        except EOFError:
            break
        if not sys.stdin.isatty():
            print(printable(line))
        if line == "/quit":
            break
        try:
            print(
                printable(
                    _inspect(chat, line) if line[:1] in "/" else f"gnnq: {chat.respond(line)}"
                )
            )
            if call := chat.reply.call:
                print("      (Nothing is really done here. Your own program would run it now.)")
                print(printable(f"gnnq: {chat.resolve(True, reference=call.id[:6].upper())}"))
        except GnnqError as error:
            print(printable(f"      {error}"))


def _inspect(chat: "Chat", command: str) -> str:
    if command == "/beliefs":
        beliefs = {slot: values for slot, values in chat.dialogue.belief.items() if values}
        lines = [
            f"{slot}: {', '.join(f'{v} {p:.2f}' for v, p in b.items())}"
            for slot, b in beliefs.items()
        ]
    elif command == "/q":
        values = {
            a: q for a, q in (chat.reply.q_values or {}).items() if a in chat.dialogue.allowed
        }
        lines = [
            f"{values[a]:7.3f}  {a}" for a in sorted(values, key=values.__getitem__, reverse=True)
        ]
    elif command == "/heard":
        lines = [f"{score:.2f}  {act}" for act, score in chat.nbest]
    else:
        lines = [HELP]
    return "\n".join(f"      {line}" for line in lines or ["(nothing)"])
