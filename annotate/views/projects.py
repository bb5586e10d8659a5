from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotate.actions import projects
from annotate.actions.erasure import erase as erase_participant
from annotate.actions.releases import start_release
from annotate.forms.projects import InvitationForm, ProjectForm, TokenForm
from annotate.models import Enrolment, Erasure, Role
from annotate.queries.erasures import remains_of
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
        "erasures": membership.project.erasures.order_by("-pk")[:50],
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
    erase_participant(enrolment.participant, researcher(request))
    messages.success(request, f"{pseudonym} is erased, with everything that they wrote and rated.")
    noted = Erasure.objects.filter(project=enrolment.pool.project_id, pseudonym=pseudonym).latest("pk")
    return redirect(noted if remains_of(noted) else owner)


def erasure(request: HttpRequest, pk: int, erasure_id: int) -> HttpResponse:
    """What still holds an erased participant's work, with a new release for each corpus that needs one."""
    found = get_object_or_404(Erasure, pk=erasure_id, project=pk)
    remains = remains_of(found)
    if request.method == "POST":
        for corpus, successor in remains.successors.items():
            if corpus.pk == number(request.POST.get("corpus")) and not successor:
                last = corpus.releases.latest("version")
                start_release(corpus, last.licence, last.with_text, researcher(request))
        return redirect(found)
    return render(request, "projects/erasure.html", {"erasure": found, "remains": remains})
