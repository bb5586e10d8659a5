"""Every rater's marks over the summaries of one item."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotate.models import Study
from annotate.queries.marked_texts import marked_items, marked_summaries
from annotate.views.base import number
from annotate.views.results import rater_names, valid_choices
from annotate.views.studies import study_page


def marks(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    criteria = {index: each for index, each in enumerate(study.design.criteria) if each.kind.marks_text}
    if not criteria:
        raise Http404
    index = number(request.GET.get("criterion"))
    if index not in criteria:
        index = min(criteria)
    presentation = valid_choices(request.GET, study).presentation()
    numbers = marked_items(study, criteria[index], presentation)
    context: dict[str, object] = {"criteria": criteria, "index": index}
    if numbers:
        wanted = number(request.GET.get("item"), numbers[0])
        item = study.items.filter(number=wanted).first() if wanted in numbers else None
        context |= {
            "wanted": wanted,
            "last": numbers[-1],
            "earlier": max((each for each in numbers if each < wanted), default=None),
            "later": min((each for each in numbers if each > wanted), default=None),
            "item": item,
            "summaries": marked_summaries(item, criteria[index], presentation) if item else [],
            "rater_names": rater_names(request, study),
            "choices": [
                (name, value) for name in request.GET if name != "item" for value in request.GET.getlist(name)
            ],
        }
    return study_page(request, study, "results/marked_item.html", **context)
