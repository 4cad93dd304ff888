"""Rules find faults that throw nothing. Each suspects from watching play, then experiments.

The step `rule_out: CODE` runs a rule's experiment, so a finding's replay is red until the fault is
mended. Only what is certain is an error.
"""

from core.play.rules.base import Rule
from core.play.rules.below_zero import BelowZero
from core.play.rules.clipped_text import ClippedText
from core.play.rules.dead_control import DeadControl
from core.play.rules.early_clock import EarlyClock
from core.play.rules.leak import Leak
from core.play.rules.not_a_number import NotANumber
from core.play.rules.off_screen import OffScreen
from core.play.rules.out_of_world import OutOfWorld
from core.play.rules.soft_lock import SoftLock
from core.play.rules.stale_menu import StaleMenu
from core.play.rules.stuck_input import StuckInput
from core.play.rules.stuck_player import StuckPlayer
from core.play.steps import RuleCode

RULES: dict[RuleCode, Rule] = {
    rule.code: rule
    for rule in (
        *(NotANumber(), OffScreen(), SoftLock(), DeadControl(), OutOfWorld(), StuckInput()),
        *(Leak(), ClippedText(), BelowZero(), EarlyClock(), StaleMenu(), StuckPlayer()),
    )
}
