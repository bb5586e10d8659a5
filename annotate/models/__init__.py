from annotate.models.aspects import Aspect, AspectMatch, PassageVectors
from annotate.models.chat import Allowance, ChatPreset, ChatReply, Endpoint
from annotate.models.corpus import Article, ArticleTopics, Corpus, Topic, TopicSet
from annotate.models.crowd import Bonus, PaymentBatch, Recruitment, Visit
from annotate.models.erasures import Backup, Erasure
from annotate.models.imports import Import
from annotate.models.inputs import Inputs
from annotate.models.judges import Judge, JudgedItem, Judgement
from annotate.models.modelling import Ask, Experiment, Result, Training
from annotate.models.projects import Event, Invitation, Member, Project, Role, Token
from annotate.models.rating import Addition, Candidate, Item, Output, Rating, Screen, Study, System
from annotate.models.releases import Release
from annotate.models.repeats import HandledRequest
from annotate.models.staging import Staging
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
    "Addition",
    "Allowance",
    "Answer",
    "Article",
    "ArticleTopics",
    "Ask",
    "Aspect",
    "AspectMatch",
    "Backup",
    "Bonus",
    "Campaign",
    "Candidate",
    "ChatPreset",
    "ChatReply",
    "Check",
    "Corpus",
    "Endpoint",
    "Enrolment",
    "Erasure",
    "Event",
    "Experiment",
    "Fingerprint",
    "HandledRequest",
    "Import",
    "Inputs",
    "Invitation",
    "Item",
    "Judge",
    "JudgedItem",
    "Judgement",
    "Lease",
    "Member",
    "Output",
    "Participant",
    "PassageVectors",
    "PaymentBatch",
    "Pool",
    "Project",
    "Rating",
    "Recruitment",
    "Release",
    "Result",
    "Review",
    "Role",
    "Screen",
    "Slot",
    "SpotCheck",
    "Staging",
    "Study",
    "Submission",
    "Summary",
    "System",
    "Task",
    "Token",
    "Topic",
    "TopicSet",
    "Training",
    "Unit",
    "Verdict",
    "Visit",
]  # fmt: skip
