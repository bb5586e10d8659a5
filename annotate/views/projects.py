from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotate.actions import projects
from annotate.actions.erasure import erase as erase_participant
from annotate.forms.projects import InvitationForm, ProjectForm, TokenForm
from annotate.models import Enrolment, Role
from annotate.views.access import member, researcher
from annotate.views.base import number, one_of, paginate
from annotate.views.once import shown_once

INVITATION_REPEATED = (
    "You had already sent this form, so no second invitation was made. Its link cannot be shown again: "
    "if you did not copy it, end the unused invitations and make another."
)
TOKEN_REPEATED = (
    "You had already sent this form, so no second token was made. The token cannot be shown again: "
    "if you did not copy it, revoke it and make another."
)


def project(request: HttpRequest, pk: int) -> HttpResponse:
    """The project's page. A new invitation's link is shown in this one response, and is not stored."""
    membership, user = member(request), researcher(request)
    invitation = InvitationForm.of(request)
    rename = ProjectForm.of(request, initial={"name": membership.project.name})
    if rename.is_valid():
        projects.rename(membership.project, rename.cleaned_data["name"])
        return redirect(membership.project)
    if "cancel" in request.POST:
        projects.end_invitations(membership.project, user)
        return redirect(membership.project)
    if "member" in request.POST:
        other = get_object_or_404(membership.project.members, pk=number(request.POST["member"]))
        projects.set_role(other, one_of(number(request.POST.get("role")), [0, *Role]) or None, user)
        return redirect("home" if other.user_id == user.pk else membership.project)
    link = ""
    if invitation.is_valid():
        secret = projects.invite(membership.project, invitation.cleaned_data["role"], user)
        link = reverse("invitation", args=[secret])
    events = membership.project.events.select_related("user", "enrolment__participant").order_by("-pk")
    context = {
        "link": link,
        "invitation": invitation,
        "rename": rename,
        "members": membership.project.members.select_related("user").order_by("-role", "pk"),
        "roles": Role.choices,
        "page": paginate(request, events),
    }
    response = render(request, "projects/project.html", context)
    return shown_once(response, INVITATION_REPEATED) if link else response


def tokens(request: HttpRequest, pk: int) -> HttpResponse:
    membership, form = member(request), TokenForm.of(request)
    if "revoke" in request.POST:
        projects.revoke_token(membership, number(request.POST["revoke"]))
        return redirect("tokens", pk)
    if not form.is_valid():
        return render(request, "projects/tokens.html", {"form": form})
    secret = projects.make_token(membership, form.cleaned_data["name"])
    response = render(request, "projects/tokens.html", {"form": TokenForm(), "secret": secret})
    return shown_once(response, TOKEN_REPEATED)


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
