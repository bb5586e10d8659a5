"""Systems' outputs, the studies that compare them, and the ratings."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.designs import PILOT, Design
from annotate.models.corpus import Article, Corpus
from annotate.models.staging import Stageable
from annotate.models.work import Lease, Pool, Unit
from annotate.models.writing import Summary


class System(Stageable):
    """Whatever wrote a set of outputs: a generation job here, or a model elsewhere."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    signature = models.TextField(blank=True)
    # The names under which studies rated it before it was renamed. No other system may take one.
    former_names = models.JSONField(default=list, db_default=[])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="one_system_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("system", args=[self.pk])

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]


class Controlled(models.Model):
    """An article and what its summary was asked to do."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    control = models.CharField(max_length=20, default="none")
    value = models.TextField(blank=True)
    # Hidden from raters and reported apart, such as "important" and "unimportant" entities.
    group = models.CharField(max_length=50, blank=True)

    class Meta:
        abstract = True


class Output(Controlled, Stageable):
    system = models.ForeignKey(System, models.CASCADE, related_name="outputs")
    text = models.TextField()
    # What kept the system from doing as asked, such as a cut source.
    note = models.TextField(blank=True)
    # Why there is no summary at all, such as "refused". Such a row is neither scored nor rated.
    failure = models.CharField(max_length=20, blank=True, db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["system", "article", "control", "value"], name="one_output_a_request"
            )
        ]


class Study(Stageable):
    """A rating study. Its design, items and texts are copies, fixed once it opens. Items can be added."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="studies")
    pool = models.OneToOneField(Pool, models.CASCADE, related_name="study")
    name = models.CharField(max_length=100)
    design_json = models.JSONField()
    systems = models.JSONField(default=list)
    # In a forced choice, the system whose summary is the right answer.
    target = models.CharField(max_length=200, blank=True)
    seed = models.PositiveIntegerField(default=0)
    # How many items the sample was drawn from.
    population = models.PositiveIntegerField(default=0)
    # A hidden repeat or degraded control follows this many screens; 0 for none.
    check_every = models.PositiveSmallIntegerField(default=0)
    # Where the ratings came from, when no rater gave them here. Shown wherever they are.
    provenance = models.TextField(blank=True)
    # The choices that the results page opens with, as a query string of its form.
    presentation = models.TextField(blank=True)
    # A hash of what an import or a command made it from, so that a repeat finds it and makes no other.
    import_digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @cached_property
    def design(self) -> Design:
        return Design.from_json(self.design_json)

    @property
    def is_imported(self) -> bool:
        return self.design.key == "imported"

    @property
    def has_own_design(self) -> bool:
        """False for imported ratings and for a filter pilot, whose designs no researcher wrote here."""
        return not self.is_imported and self.design.key != PILOT.key


class Addition(models.Model):
    """Work that was added to a study after it had opened. The methods text is written from these rows."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="additions")
    # How many answers to screens counted at the time.
    answers_before = models.PositiveIntegerField()
    # Whether the results page had advised it.
    advised = models.BooleanField(default=False)
    # How the new items were drawn: the fields of `inputs.Draw`, and the `group` kept to. None without any.
    draw = models.JSONField(null=True)
    seed = models.PositiveIntegerField(default=0)
    # More answers for each item.
    answers = models.PositiveSmallIntegerField(default=0)
    # New raters, and how many of the study's items each was to rate. With 0 they shared in the other work.
    raters = models.PositiveSmallIntegerField(default=0)
    items_each = models.PositiveIntegerField(default=0)
    panel = models.CharField(max_length=50, blank=True)
    is_new_panel = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Item(Controlled):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    # Counts from 1 in each study, and names the item in exports.
    number = models.PositiveIntegerField()
    # Raters read the reference summary in place of a long article.
    use_reference = models.BooleanField(default=False)
    # Empty for an item of the first draw.
    addition = models.ForeignKey(Addition, models.CASCADE, null=True, related_name="items")
    # Why a researcher dropped it from the study. Empty unless they did.
    dropped_because = models.CharField(max_length=200, blank=True, db_default="")

    @property
    def source(self) -> str:
        return self.article.reference if self.use_reference else self.article.text


class Candidate(models.Model):
    """One system's summary for one item, or one sentence to pick from. A degraded control has no system."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="candidates")
    system = models.CharField(max_length=200, blank=True)
    text = models.TextField()
    summary = models.ForeignKey(Summary, models.SET_NULL, null=True, related_name="+")
    metrics = models.JSONField(default=dict)


class Screen(models.Model):
    """One page of the design, for one item."""

    class Role(models.TextChoices):
        REAL = "real"
        REPEAT = "repeat"
        DEGRADED = "degraded"

    unit = models.OneToOneField(Unit, models.CASCADE, related_name="screen")
    item = models.ForeignKey(Item, models.CASCADE, related_name="screens")
    page = models.PositiveSmallIntegerField()
    role = models.CharField(max_length=10, choices=Role, default=Role.REAL)
    # The systems that it shows, by their places in the study's list, such as "0,3". Empty for all of them.
    subset = models.CharField(max_length=50, blank=True, default="", db_default="")


class Rating(models.Model):
    """One rater's score of one candidate. `queries.counting` says whether it counts."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="ratings")
    # Empty where the rater picked none of the sentences.
    candidate = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="ratings")
    criterion = models.CharField(max_length=100)
    value = models.FloatField()
    position = models.PositiveSmallIntegerField(null=True)
    # What the answer holds beyond its number, such as a marked passage. Its kind of question reads it.
    detail = models.JSONField(null=True)
    # Which of the lease's answers gave it, and whether a later one has taken its place.
    answer_number = models.PositiveSmallIntegerField(default=1, db_default=1)
    corrected = models.BooleanField(default=False, db_default=False)
