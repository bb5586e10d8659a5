"""The aspects that a researcher types, and how closely each article comes to them."""

from django.db import models

from annotate.models.corpus import Article, Corpus


class Aspect(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="aspects")
    # What writers are told, such as "rescue efforts".
    phrase = models.CharField(max_length=300)
    # An article is suggested if its match reaches this. It is empty until the articles have been matched.
    bar = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["corpus", "phrase"], name="one_aspect_a_phrase")]


class AspectMatch(models.Model):
    """The passage of an article that comes closest to an aspect."""

    aspect = models.ForeignKey(Aspect, models.CASCADE, related_name="matches")
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    # The cosine of their embeddings.
    score = models.FloatField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["aspect", "article"], name="one_match_an_article")]
        indexes = [models.Index(fields=["aspect", "score"])]


class PassageVectors(models.Model):
    """An article's embedded passages, kept so that a further aspect is matched without reading it again."""

    article = models.OneToOneField(Article, models.CASCADE, related_name="+")
    # The model and the language that they were made with.
    signature = models.CharField(max_length=200)
    # Each passage's start and end, and its vector with one byte for each dimension.
    spans = models.JSONField()
    vectors = models.BinaryField()
