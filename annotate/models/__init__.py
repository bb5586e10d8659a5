from annotate.models.corpus import Article, ArticleTopics, Corpus, Topic, TopicSet
from annotate.models.events import Event
from annotate.models.modelling import Ask, Experiment, Result, Training
from annotate.models.rating import Candidate, Item, Output, Rating, Screen, Study, System
from annotate.models.releases import Release
from annotate.models.work import Answer, Enrolment, Lease, Participant, Pool, Slot, Unit
from annotate.models.writing import (
    Campaign,
    Check,
    Fingerprint,
    Review,
    SpotCheck,
    Submission,
    Summary,
    Task,
    Verdict,
)

__all__ = [
    "Answer", "Article", "ArticleTopics", "Ask", "Campaign", "Candidate", "Check", "Corpus", "Enrolment",
    "Event", "Experiment", "Fingerprint", "Item", "Lease", "Output", "Participant", "Pool", "Rating",
    "Release", "Result", "Review", "Screen", "Slot", "SpotCheck", "Study", "Submission", "Summary", "System",
    "Task", "Topic", "TopicSet", "Training", "Unit", "Verdict",
]  # fmt: skip
