// The page works without this. It closes a quote on Escape, gives the focus back, and opens a fold that a link leads to.
let opener;
const close = () => {
  location.hash = "closed";
  opener?.focus({ preventScroll: true });
};
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  if (link.matches(".close")) return event.preventDefault(), close();
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (target?.matches(".quote")) opener = link;
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
});
addEventListener("keydown", (event) => event.key === "Escape" && document.querySelector(".quote:target") && close());
