document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  // On a phone the contents are in a drawer, which would go on hiding the section that was chosen.
  link?.closest("dialog[open]")?.close();

  // Opened from a file, a browser shows a notebook in place of saving it. Its twin script hands it over.
  if (location.protocol === "file:" && link?.matches("[download][href$='.ipynb']")) {
    event.preventDefault();
    window.saveNotebook = (notebook) => {
      const href = URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" }));
      Object.assign(document.createElement("a"), { href, download: link.href.split("/").pop() }).click();
    };
    document.head.append(Object.assign(document.createElement("script"), { src: link.href.replace(/ipynb$/, "js") }));
  }
});
