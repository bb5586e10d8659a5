// A script's messages in the page's language. An English page has no translations, and gets each message back.
//
//   gettext("Saved")
//   gettext("Marked “%(words)s”.", { words })
//   ngettext("%(count)s sentence", "%(count)s sentences", count)

const { messages, plurals } = JSON.parse(document.getElementById("translations")?.textContent ?? '{"messages": {}}');

const fill = (message, values) => message.replace(/%\((\w+)\)s/g, (_, name) => values[name]);

export function gettext(message, values = {}) {
  return fill(messages[message]?.[0] ?? message, values);
}

// `plurals` has the number of the form for each count below 200. Larger counts go as those from 100 do.
export function ngettext(singular, plural, count, values = {}) {
  const translated = messages[singular]?.[plurals[count < 200 ? count : 100 + (count % 100)]];
  return fill(translated ?? (count === 1 ? singular : plural), { count, ...values });
}
