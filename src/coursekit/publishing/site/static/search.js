// The search page. The build lists the sections, without anything that is folded.
{
  const MOST_RESULTS = 30;
  const SNIPPET = 220;
  /** @type {Record<string, string>} */
  const GREEK = {
    α: "alpha",
    β: "beta",
    γ: "gamma",
    ε: "epsilon",
    λ: "lambda",
    μ: "mu",
    ν: "nu",
    ξ: "xi",
    ρ: "rho",
    σ: "sigma",
    φ: "phi",
  };
  const COMMON = new Set(
    "a an and are do does for how i in is it my of on or should the to use what when which why".split(
      " ",
    ),
  );
  const WORD = /[\p{L}\p{N}]+/gu;
  const stemmer = new PorterStemmer();
  /** @type {Map<string, string>} */
  const stems = new Map();

  /** One form for British and American spelling, and for a Greek letter and its name. */
  function spelt(/** @type {string} */ word) {
    const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    return (GREEK[plain] ?? plain)
      .replace(/(?<=.{3}[iy])s(?=e|ing|ation)/, "z")
      .replace(/(?<=.{3})our/, "or")
      .replace(/(?<=.{3})re(?=s?$)/, "er");
  }

  /** @param {string} word */
  function stem(word) {
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(spelt(word)));
    return stems.get(word) ?? "";
  }

  /** A typing error often spoils the ending by which a word is stemmed, so both forms are kept. */
  const formsOf = (/** @type {string} */ word) =>
    COMMON.has(word.toLowerCase()) ? [] : [...new Set([stem(word), spelt(word)])];
  const phrase = (/** @type {string} */ text) => (text.match(WORD) ?? []).map(stem).join(" ");

  const sections = new Map(SECTIONS.map((section) => [section.id, section]));
  const index = new MiniSearch({
    fields: ["page", "heading", "terms", "text"],
    tokenize: (text) => text.match(WORD) ?? [],
    processTerm: formsOf,
  });
  index.addAll(SECTIONS);

  /** @param {string} query */
  function find(query) {
    const asked = phrase(query);
    const words = (query.match(WORD) ?? []).slice(0, 12).filter((word) => formsOf(word).length);
    const isKnown = (/** @type {string} */ word) => index.search(word).length > 0;
    // Only a word that the course never uses is taken for a typing error, or for half a word.
    const queries = words.map((word) =>
      isKnown(word) ? word : { queries: [word], fuzzy: 0.2, prefix: word.length > 2 },
    );
    /** @param {string} id */
    function boostDocument(id) {
      const { terms = [], heading = "", isLesson = false } = sections.get(id) ?? {};
      const defines = [heading, ...terms].some((term) => phrase(term) === asked);
      // As when "which kernel should I use?" is asked of the section "Which kernel?"
      const answers = heading.endsWith("?") && asked.startsWith(phrase(heading));
      return (answers ? 50 : defines ? 3 : 1) * (isLesson ? 1 : 0.4);
    }
    const options = { boost: { page: 1.5, heading: 3, terms: 2 }, boostDocument };
    const within = queries.map((each) => ({
      queries: [each],
      combineWith: /** @type {const} */ ("OR"),
    }));
    const withAll = index.search({ combineWith: "AND", queries: within }, options);
    return withAll.length ? withAll : index.search({ combineWith: "OR", queries: within }, options);
  }

  /** The passage with most of the matched words, which are marked. */
  function snippet(/** @type {string} */ text, /** @type {string[]} */ terms) {
    const isHit = (/** @type {string} */ word) => formsOf(word).some((f) => terms.includes(f));
    const hits = [...text.matchAll(WORD)].filter(([word]) => isHit(word));
    const kindsFrom = (/** @type {number} */ at) =>
      new Set(hits.filter((h) => h.index >= at && h.index < at + 60).map(([w]) => stem(w))).size;
    const best = hits.map((hit) => hit.index).sort((a, b) => kindsFrom(b) - kindsFrom(a))[0] ?? 0;
    const start = best < 60 ? 0 : text.indexOf(" ", best - 60) + 1;
    const passage = text.slice(start, start + SNIPPET).replace(/^[… ]+/, "");
    const isCut = start + SNIPPET < text.length;
    const pieces = (isCut ? passage.replace(/\s+\S*$/, " …") : passage).split(/([\p{L}\p{N}]+)/u);
    const marked = pieces.map((piece, n) =>
      n % 2 && isHit(piece) ? make("mark", {}, piece) : piece,
    );
    return make("p", { className: "context" }, start ? "… " : "", ...marked);
  }

  const [field] = /** @type {HTMLInputElement[]} */ (all(".search-form input"));
  const [count] = all("#search-results [role=status]");
  const [list] = all("#search-results ol");

  function show() {
    const found = find(field.value);
    const shown = found.length > MOST_RESULTS ? ` The best ${MOST_RESULTS} are shown.` : "";
    const said = found.length ? `Sections found: ${found.length}.${shown}` : "Nothing matches.";
    count.textContent = field.value.trim() && said;
    const items = found.slice(0, MOST_RESULTS).map(({ id, terms }) => {
      const { page = "", heading = "", text = "" } = sections.get(id) ?? {};
      const link = make("a", { href: new URL(id, ROOT).href }, heading);
      const where = page === heading ? "" : make("small", {}, page);
      return make("li", {}, link, where, snippet(text, terms));
    });
    list.replaceChildren(...items);
  }

  field.value = new URLSearchParams(location.search).get("q") ?? "";
  field.addEventListener("input", show);
  show();
}
