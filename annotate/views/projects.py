from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.actions import projects
from annotate.actions.erasure import erase as erase_participant
from annotate.forms.projects import InvitationForm, ProjectForm, TokenForm
from annotate.models import Enrolment, Role
from annotate.views.access import member, researcher
from annotate.views.base import number, one_of, paginate


@never_cache
def project(request: HttpRequest, pk: int) -> HttpResponse:
    """A new secret is shown in this one response, and kept nowhere."""
    me, user, context = member(request), researcher(request), {}
    invitation, rename = (
        InvitationForm.of(request),
        ProjectForm.of(request, initial={"name": me.project.name}),
    )
    if invitation.is_valid():
        secret = projects.invite(me.project, invitation.cleaned_data["role"], user)
        context["link"] = reverse("invitation", args=[secret])
    elif request.method == "POST" and not invitation.is_bound and not rename.errors:
        if rename.is_valid():
            projects.rename(me.project, rename.cleaned_data["name"])
        elif "cancel" in request.POST:
            projects.end_invitations(me.project, user)
        else:
            other = get_object_or_404(me.project.members, pk=number(request.POST.get("member")))
            projects.set_role(other, one_of(number(request.POST.get("role")), [0, *Role]) or None, user)
            return redirect("home" if other.user_id == user.pk else me.project)
        return redirect(me.project)
    events = me.project.events.select_related("user", "enrolment__participant").order_by("-pk")
    members = me.project.members.select_related("user").order_by("-role", "pk")
    shown = {"invitation": invitation, "rename": rename, "members": members, "roles": Role.choices}
    return render(request, "projects/project.html", context | shown | {"page": paginate(request, events)})


@never_cache
def tokens(request: HttpRequest, pk: int) -> HttpResponse:
    me, form = member(request), TokenForm.of(request)
    if "revoke" in request.POST:
        projects.revoke_token(me, number(request.POST["revoke"]))
        return redirect("tokens", pk)
    secret = projects.make_token(me, form.cleaned_data["name"]) if form.is_valid() else ""
    return render(request, "projects/tokens.html", {"form": form, "secret": secret})


@require_POST
def erase(request: HttpRequest, pk: int) -> HttpResponse:
    enrolment = get_object_or_404(Enrolment, pk=pk)
    owner, pseudonym = enrolment.pool.owner, enrolment.participant.pseudonym
    releases = erase_participant(enrolment.participant, researcher(request))
    messages.success(request, f"{pseudonym} is erased, with everything that they wrote and rated.")
    if names := ", ".join(f"{each.corpus.name} version {each.version}" for each in releases):
        messages.warning(
            request, f"Releases are frozen, and these may hold their work: {names}. Withdraw them."
        )
    return redirect(owner)
