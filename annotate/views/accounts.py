from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.actions import accounts, projects
from annotate.forms.projects import AccountForm
from annotate.queries.access import invitation_for
from annotate.views.once import once

BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
@once
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not accounts.may_set_up(token):
        return redirect("sign_in")
    form = AccountForm(request.POST or None)
    if form.is_valid():
        login(request, accounts.create_first_account(token, form), BACKEND)
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
@once
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if not (found := invitation_for(token).first()):
        reason = "This invitation has been used, or has run out. Ask for another."
        return render(request, "refused.html", {"reason": reason}, status=404)
    form = AccountForm(request.POST or None)
    if request.user.is_authenticated and request.method == "POST":
        projects.accept(token, request.user)
    elif form.is_valid():
        user = form.save(commit=False)
        projects.accept(token, user)
        login(request, user, BACKEND)
    else:
        return render(request, "accounts/invitation.html", {"form": form, "invitation": found})
    return redirect("home")
