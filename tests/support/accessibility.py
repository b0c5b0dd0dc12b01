"""Run axe on a page, in both themes, with its folds closed and open."""

from axe_playwright_python.base import AXE_SCRIPT

# axe's time goes with the number of elements. Most of a lesson's are the insides of formulas, for
# which it has no rule, and tokens that repeat a colour within their block of code.
_DROP_REPEATS = """() => {
  const formulas = ".formula > :is(svg[aria-hidden], math), .glyphs";
  document.querySelectorAll(formulas).forEach((formula) => formula.replaceChildren());
  for (const block of document.querySelectorAll("pre")) {
    const longest = new Map();
    const tokens = [...block.querySelectorAll("span")];
    tokens.sort((a, b) => a.textContent.length - b.textContent.length);
    tokens.forEach((token) => longest.set(token.className, token));
    for (const token of tokens) {
      if (longest.get(token.className) !== token) token.replaceWith(token.textContent);
    }
    block.normalize();
  }
}"""
# A theme changes nothing but colours.
_THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def set_folds(tab, is_open):
    tab.evaluate(
        "(open) => document.querySelectorAll('details').forEach((fold) => (fold.open = open))",
        is_open,
    )


def serious_violations(tab):
    """(theme, rule, some of the elements) for each. The page is left changed."""
    tab.evaluate(_DROP_REPEATS)
    # axe cannot judge contrast on a gradient, and ours only shade the ends of what scrolls.
    tab.add_style_tag(content="article * { background-image: none !important }")
    tab.evaluate(AXE_SCRIPT)
    violations = []
    # Opening the folds changes nothing outside them, so axe need not look there twice.
    for within in ["html", "details"] if tab.locator("details").count() else ["html"]:
        set_folds(tab, within == "details")
        for theme, options in _THEMES.items():
            tab.emulate_media(color_scheme=theme)
            found = tab.evaluate(
                "async ([within, options]) => (await axe.run(within, options)).violations",
                [within, options | {"resultTypes": ["violations"]}],
            )
            violations += [
                (theme, violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
                for violation in found
                if violation["impact"] in {"serious", "critical"}
            ]
    return violations
