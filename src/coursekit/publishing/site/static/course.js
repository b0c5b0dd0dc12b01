// Conveniences only: every fold on the site is a native <details> and works without this file.
{
  const control = document.querySelector(".all-solutions");
  const solutions = [...document.querySelectorAll("details.solution")];
  const allOpen = () => solutions.every((solution) => solution.open);
  control?.addEventListener("click", () => {
    const open = !allOpen();
    solutions.forEach((solution) => (solution.open = open));
  });
  for (const solution of solutions) {
    solution.addEventListener("toggle", () => {
      control.textContent = `${allOpen() ? "Close" : "Open"} all solutions`;
    });
  }

  // Whatever scrolls sideways must be reachable by keyboard; the rest should not be a tab stop.
  const scrollers = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  document
    .querySelectorAll("article :is(pre, div.formula, .formula.display, .table-wrapper, .text_html)")
    .forEach((element) => scrollers.observe(element));
}
