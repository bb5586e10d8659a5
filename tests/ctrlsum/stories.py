"""Fictional articles and summaries for the text, topic and check tests."""

import tomllib
from pathlib import Path
from random import Random

from ctrlsum.checks import Attempt, TopicBrief

ARTICLE = (
    "A storm flooded the harbour town of Port Ellery on Tuesday, forcing 340 residents from their homes. "
    "Heavy rain fell for nineteen hours and the river rose above the old stone bridge before dawn. "
    "Forecasters at the National Weather Office warned that strong winds would return at the weekend. "
    "Mayor Helena Marsh said the council would spend 2,480,000 dollars on repairs to the sea wall. "
    "The money will come from the road budget, and local taxes will not rise this year. "
    "Opposition councillor Tomás Okafor said the council had long ignored the cost of flood defences. "
    "Nobody was badly hurt."
)
WEATHER = TopicBrief(
    7, "storm, rain, wind, weather, flood, forecast", "heavy rain, strong winds, a storm warning"
)
MONEY = TopicBrief(
    31, "tax, budget, money, spend, cost, council", "public spending, raising taxes, the budget"
)
ON_WEATHER = (
    "Port Ellery was flooded after a storm brought a long night of heavy rain. "
    "The river climbed over a bridge, and hundreds of people had to leave home. "
    "More strong winds are forecast for the weekend."
)
ON_MONEY = (
    "The council plans to pay for repairs to the sea wall, according to Marsh. "
    "It will take the money out of the budget for roads instead of raising taxes. "
    "Okafor complained that the cost of defences had been ignored for years."
)
THEMES = (
    "storm rain wind flood forecast cloud thunder snow",
    "tax budget money spending debt bank loan price",
    "goal striker match league coach season keeper stadium",
)
STORIES_ABROAD = tomllib.loads(Path(__file__).with_name("stories_abroad.toml").read_text("utf-8"))["story"]


def attempt_abroad(story, summaries=None, aspects=None):
    topics = tuple(TopicBrief(0, "", aspect) for aspect in aspects or story["aspects"])
    summaries = tuple(summaries or story["summaries"])
    return Attempt(story["article"], topics, summaries, language=story["language"])


def attempt(first=ON_WEATHER, second=ON_MONEY, article=ARTICLE, **more):
    return Attempt(article, (WEATHER, MONEY), (first, second), **more)


def corpus(size=24):
    """Texts that each draw on one of the themes."""
    random = Random(0)
    return [" ".join(random.choices(THEMES[i % 3].split(), k=30)) for i in range(size)]
