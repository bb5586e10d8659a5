"""How good the dataset and its filters are: audits, spot checks, pilots and the policy."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.actions import review
from annotate.actions.studies import create_pilot
from annotate.forms.writing import PilotForm, PolicyChoiceForm, PolicyForm, SpotCheckForm
from annotate.models import Corpus, Role, SpotCheck
from annotate.queries import check_effects, summaries
from annotate.queries.corpora import studies, with_progress
from annotate.queries.pilots import pilot_report
from annotate.queries.policies import offered_policies, policy_warning
from annotate.views.access import member
from annotate.views.base import corpus_page, log, number


def report(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    audit = PolicyChoiceForm.of(
        request, policies=offered_policies(corpus), warning=policy_warning(corpus.policy)
    )
    if audit.is_valid():
        review.start_audit(corpus, audit.cleaned_data["policy"])
        return redirect("report", pk)
    if "hold" in request.POST:
        messages.success(request, f"Summaries sent for review: {review.hold_doubtful(corpus)}.")
        return redirect("summaries", pk)
    every = summaries.current(corpus)
    return corpus_page(
        request,
        corpus,
        "Review",
        "review/report.html",
        audit=audit,
        imported=summaries.imported(corpus).count(),
        verdicts=summaries.tally(every, "filter_verdict"),
        checks=summaries.check_tallies(every),
        doubtful=summaries.doubtful(corpus).count(),
    )


def samples(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    spot = SpotCheckForm.of(request, initial={"seed": corpus.spot_checks.count()})
    pilot = PilotForm.of(request)
    if spot.is_valid():
        with spot.refusals():
            data = spot.cleaned_data
            return redirect(
                review.draw_spot_check(corpus, data["confidence"], data["margin"] / 100, data["seed"])
            )
    if pilot.is_valid():
        with pilot.refusals():
            created = create_pilot(corpus, **pilot.cleaned_data)
            if member(request).role < Role.OWNER:
                messages.info(request, "The pilot is drawn. Ask an owner to invite its experts and open it.")
            return redirect(created)
    pilots = with_progress(studies(corpus, pilots=True))
    checks = corpus.spot_checks.order_by("-pk")
    return corpus_page(
        request, corpus, "Review", "review/samples.html", spot=spot, pilot=pilot, pilots=pilots, checks=checks
    )


def spot_check(request: HttpRequest, pk: int) -> HttpResponse:
    from ctrlsum.stats import proportion

    check = get_object_or_404(SpotCheck, pk=pk)
    decisions = summaries.spot_check_decisions(check)
    return corpus_page(
        request,
        check.corpus,
        "Review",
        "review/spot_check.html",
        check=check,
        size=check.summaries.count(),
        read=len(decisions),
        kept=sum(decisions),
        waiting=summaries.unread(check).count(),
        share=proportion(sum(decisions), len(decisions), check.confidence) if decisions else None,
    )


def policy(request: HttpRequest, pk: int) -> HttpResponse:
    """Edit the corpus's own policy, and see what it would make of a pilot before applying it."""
    corpus = get_object_or_404(Corpus, pk=pk)
    offered = offered_policies(corpus)
    trial = offered.get(request.GET.get("from", "")) or next(iter(offered.values()))
    form = PolicyForm.of(request, policy=trial, stored=next(iter(offered.values())))
    if form.is_valid():
        trial = form.policy()
        if "apply" in request.POST:
            review.set_policy(corpus, trial)
            log(request, "changed the check policy", corpus.name)
            messages.success(
                request, "New campaigns and audits now offer this policy. Open campaigns keep theirs."
            )
            return redirect("policy", pk)
    pilots = studies(corpus, pilots=True)
    pilot = pilots.filter(pk=number(request.GET.get("pilot"))).first() or pilots.first()
    before, after = (pilot_report(pilot), pilot_report(pilot, trial)) if pilot else (None, None)
    found = check_effects.trial(corpus, trial)
    comparison = [("As they were given", before), ("With the policy below", after)]
    return corpus_page(
        request,
        corpus,
        "Review",
        "review/policy.html",
        form=form,
        pilot=pilot,
        after=after,
        comparison=comparison,
        effect=found,
        rows=[(name, about, fields, found.checks[name]) for name, about, fields in form.rows()],
        policy_warning=policy_warning(corpus.policy),
    )


def effect(request: HttpRequest, pk: int) -> HttpResponse:
    """What the thresholds that stand in the policy's form now would do to the work so far."""
    corpus = get_object_or_404(Corpus, pk=pk)
    form = PolicyForm(request.GET, policy=next(iter(offered_policies(corpus).values())))
    found = check_effects.trial(corpus, form.policy()) if form.is_valid() else None
    context = {
        "effect": found,
        "checks": (found or check_effects.Trial()).checks.values(),
        "problems": [
            f"{name}: {error}" for name, _, row in form.rows() for box in row for error in box.errors
        ],
    }
    return render(request, "review/effect_changed.html", context)
