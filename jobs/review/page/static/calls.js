// The token comes once, after the #, and then lives as long as this tab.
if (location.hash.length > 1) {
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());

export async function call(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const sent = body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(`/calls/${path}`, sent).catch(() => {
    throw new Error("medkg does not answer. Start `med review page` again, and open the address that it prints.");
  });
  const content = await reply.json();
  if (!reply.ok) throw new Error(content.detail);
  return content;
}
