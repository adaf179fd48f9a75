"""The turn of a batch of simulated dialogues, as compiled phases."""

from enum import IntEnum
from typing import NamedTuple

from gnnq.dialogue import turn
from gnnq.dialogue.acts import Kind
from gnnq.dialogue.compiled import Array, Record, inline, jit, kernel, record
from gnnq.dialogue.rng import STREAM, branch
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.tables import Table
from gnnq.dialogue.turn import Side
from gnnq.simulator.benchmark.agenda import user_turn
from gnnq.simulator.benchmark.channel import transmit
from gnnq.simulator.benchmark.goals import new_user, succeeded
from gnnq.simulator.benchmark.neighbours import Neighbours
from gnnq.simulator.rewards import builtin_reward

# The phases, in their order. A call runs any of them, so that Python can step in between two.
SYSTEM, USER, REWARD, START, CHANNEL, TRACKER = 1, 2, 4, 8, 16, 32


class Ending(IntEnum):
    NOT_YET = 0
    TURN_LIMIT = 1
    USER_OUT_OF_PATIENCE = 2
    USER_BYE = 3
    SYSTEM_BYE = 4


LANE = record(
    running="u1",
    unheard="u1",  # a compiled user has spoken, and the tracker has yet to hear it
    number="i8",  # of the dialogue
    turns="i8",  # the user's
    seed="u8",
    ties="u8",
    channel=STREAM,
    hypotheses="i8",
)
QUEUE = record(seed="u8", started="i8", limit="i8", running="i8")
STEP = record(
    number="i8",
    action="i8",
    kind="i8",  # of the system's act
    reward="f8",
    turns="i8",  # 0 if the lane took no turn
    ending="u1",
    success="u1",
    strict_success="u1",
    grudging_success="u1",  # although the user ran out of patience or turns
    total_reward="f8",  # once it has ended
)


class World(NamedTuple):
    """The users' side, which no policy is handed."""

    table: Table  # with a scratch space of its own, as a search for a goal leaves traces there
    goals: Array
    neighbours: Neighbours
    conditions: Array  # dialogues take these in turn
    queue: Array
    lanes: Array
    users: Array
    nbests: Array


@kernel
def run_phases(
    side: Side, world: World, phases: int, actions: Array, refill: bool, steps: Array
) -> bool:
    """False if an action is out of range, and then nothing has changed."""
    for i in range(len(steps)):
        if not Builtin.RANDOM.value <= actions[i] < len(side.actions):
            return False
    queue = world.queue[0]
    for i in range(len(steps)):
        lane, step = world.lanes[i], steps[i]
        conditions = world.conditions[lane.number % len(world.conditions)]
        if phases & SYSTEM and lane.running:
            step.action = turn.speak(side, i, actions[i])
            step.number, step.turns = lane.number, lane.turns
            step.kind = turn.frame_in_focus(side, i).spoken.kind
        if phases & USER and step.turns > 0 and not conditions.python_user:
            _answer(side, world, conditions, i, step)
        if phases & REWARD and step.turns > 0:
            _reward(conditions, queue, lane, step)
        is_free = not lane.running and (refill or step.turns == 0)
        if phases & START and is_free and queue.started < queue.limit:
            conditions = world.conditions[queue.started % len(world.conditions)]
            _start(side, world, conditions, i)
        if phases & CHANNEL and lane.unheard:
            ontology, said, nbest = side.ontologies[0], world.users[i].reply, world.nbests[i]
            lane.hypotheses = transmit(
                ontology, world.neighbours, conditions, said, lane.ties, lane.channel, nbest
            )
        if phases & TRACKER and lane.unheard:
            lane.turns, lane.unheard = lane.turns + 1, 0
            turn.listen(side, i, 0, world.nbests[i, : lane.hypotheses])
            turn.write_mask(side, i)
    return True


@inline
def _start(side: Side, world: World, conditions: Record, i: int) -> None:
    queue, lane, user, state = world.queue[0], world.lanes[i], world.users[i], side.states[i]
    seed = branch(queue.seed, queue.started)
    lane.seed, lane.channel.state, lane.ties = branch(seed, 0), branch(seed, 2), branch(seed, 3)
    lane.number, lane.running, lane.turns = queue.started, 1, 0
    queue.started += 1
    queue.running += 1
    state.masks, state.mask_bye = conditions.masks, conditions.mask_bye
    state.conversational = conditions.conversational
    turn.reset(side, i)
    for domain in range(len(side.ontologies)):
        side.frames[i, domain].rng.state = branch(seed, 1 + 3 * domain)
    lane.unheard = not conditions.python_user
    if lane.unheard:
        ontology, frame = turn.ontology_in_focus(side, i), turn.frame_in_focus(side, i)
        user.rng.state = lane.seed
        new_user(ontology, world.table, world.goals, conditions, user)
        user_turn(ontology, user, frame.spoken, False)


@inline
def _answer(side: Side, world: World, conditions: Record, i: int, step: Record) -> None:
    """The system has spoken: let the user answer, or end the dialogue and judge it."""
    ontology, frame = turn.ontology_in_focus(side, i), turn.frame_in_focus(side, i)
    user = world.users[i]
    if user.reply.kind == Kind.BYE:
        step.ending = Ending.USER_BYE if user.patience > 0 else Ending.USER_OUT_OF_PATIENCE
    elif frame.spoken.kind == Kind.BYE:
        step.ending = Ending.SYSTEM_BYE
    else:
        turn.note_spoken(side, i)
        user_turn(ontology, user, frame.spoken, frame.repeated == 1)
        if step.turns < conditions.max_turns:
            world.lanes[i].unheard = 1
            return
        step.ending = Ending.TURN_LIMIT
    step.success = succeeded(ontology, world.table, user, False)
    step.strict_success = step.success and succeeded(ontology, world.table, user, True)


@jit
def _reward(conditions: Record, queue: Record, lane: Record, step: Record) -> None:
    step.reward = builtin_reward(conditions, 1.0 * (step.ending > 0), 1.0 * step.success)
    if step.ending:
        lane.running = 0
        queue.running -= 1
        step.grudging_success = step.success and step.ending <= Ending.USER_OUT_OF_PATIENCE.value
        step.total_reward = step.reward + (step.turns - 1) * conditions.turn_reward
