// Every fold is a native <details>, and works without this. It keeps them as the reader left them.
{
  /** @type {HTMLDetailsElement[]} */
  const solutions = all("details.solution");
  const [control] = all(".all-solutions");
  const allOpen = () => solutions.every((solution) => solution.open);
  control?.addEventListener("click", () => {
    const open = !allOpen();
    for (const solution of solutions) solution.open = open;
  });

  for (const fold of /** @type {HTMLDetailsElement[]} */ (all("details:is(.hint, .solution)"))) {
    const id = `${PAGE.address}#${fold.firstElementChild?.id}`;
    Store.follow("fold", id, () => {
      fold.open = Boolean(Store.get("fold", id));
    });
    fold.addEventListener("toggle", () => {
      Store.set("fold", id, fold.open || undefined);
      if (control) control.textContent = `${allOpen() ? "Close" : "Open"} all solutions`;
    });
  }

  function openTarget() {
    const target = solutions.find(
      (solution) => `#${solution.firstElementChild?.id}` === location.hash,
    );
    if (!target) return;
    target.open = true;
    target.scrollIntoView();
  }
  addEventListener("hashchange", openTarget);
  openTarget();

  for (const link of /** @type {HTMLAnchorElement[]} */ (all(".copy-link"))) {
    const label = link.textContent;
    link.addEventListener("click", async () => {
      // Where copying is refused, the link has still put its address in the address bar.
      await navigator.clipboard?.writeText(link.href).then(
        () => link.replaceChildren("Link copied"),
        () => {},
      );
      setTimeout(() => link.replaceChildren(label), 2000);
    });
  }
}
