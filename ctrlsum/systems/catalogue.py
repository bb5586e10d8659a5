"""The registry of kinds of system. CONTRIBUTING.md shows how to add one."""

from ctrlsum.registry import Registry
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.kinds import abstractive, any_model, chat, default, lead, lexrank, pplm, prompt, released

SYSTEM_KINDS = Registry("system", SystemKind, "sumlab.systems")
register = SYSTEM_KINDS.register

# The site's menus list them in this order.
register(default.KIND)
register(abstractive.KIND)
register(any_model.KIND)
register(lead.KIND)
register(lexrank.KIND)
register(released.KIND)
register(prompt.KIND)
register(pplm.KIND)
register(chat.CHAT)
register(chat.INSTRUCT)
