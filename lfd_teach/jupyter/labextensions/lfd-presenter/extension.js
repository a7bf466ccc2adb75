// The Present button of JupyterLab 4 and Notebook 7. Jupyter loads an extension as a container with
// `init` and `get` (webpack's module federation), and that is short enough to need no build.
(() => {
  const PATIENCE = 20_000; // milliseconds, for a figure's widget to appear
  const ORIGINAL = "before_what_if"; // a cell's metadata, so that an edit can be undone on another day
  const folder = new URL(".", document.currentScript.src);
  const askedFor = new URLSearchParams(location.search).has("present") ? decodeURIComponent(location.pathname) : "";
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const isCode = (cell) => cell.model.type === "code";
  const figuresOf = (cell) => [...cell.outputArea.node.querySelectorAll(".lfd-figure, .lfd-alone")];
  const load = (tag, properties) => new Promise((onload, onerror) => document.head.append(make(tag, { ...properties, onload, onerror })));
  let app, shared, loaded;

  function presenterOf(panel) {
    const { content: notebook, sessionContext } = panel;
    const key = () => `lfd-present ${panel.context.path}`;
    const notices = new Map(); // what stands in for the outputs of a cell that is running, or has failed
    const pages = new Map(); // each cell's text, or its code, as HTML
    let presentation, hasRun;
    sessionContext.kernelChanged.connect(() => (hasRun = false));
    sessionContext.statusChanged.connect((_, status) => /restarting/.test(status) && (hasRun = false));

    // The notebook's own rendering will not do: it leaves out the cells that are far from view.
    const typeset = async (cells) => {
      const { rendermime } = notebook;
      const backstage = document.body.appendChild(make("div", { style: "position: fixed; visibility: hidden; font: 32px system-ui" }));
      await Promise.all(cells.filter((cell) => !isCode(cell) || cell.model.getMetadata("tags")?.includes("show-code")).map(async (cell) => {
        const source = cell.model.sharedModel.getSource();
        const markdown = isCode(cell) ? `~~~python\n${source}\n~~~` : source
          .replace(/<!--\s*show:(.*?)-->/gs, (_, names) => make("div", { className: "cue", title: names }).outerHTML)
          .replace(/attachment:([^\s)"']+)/g, (link, name) => Object.entries(cell.model.attachments?.get(name)?.data ?? {}).map(([type, data]) => `data:${type};base64,${data}`)[0] ?? link);
        const renderer = rendermime.createRenderer("text/markdown");
        await renderer.renderModel(rendermime.createModel({ data: { "text/markdown": markdown } }));
        renderer.node.querySelectorAll(".jp-InternalAnchorLink").forEach((link) => link.remove());
        pages.set(cell, backstage.appendChild(renderer.node));
      }));
      await rendermime.latexTypesetter?.typeset(backstage);
      backstage.remove();
    };

    const blocksOf = (cell) => {
      const written = [...(pages.get(cell)?.children ?? [])];
      if (!isCode(cell)) return written;
      if (notices.has(cell)) return [notices.get(cell)];
      const outputs = [...cell.outputArea.node.querySelectorAll(".jp-OutputArea-output:not([data-mime-type$=stderr])")];
      const still = outputs.filter((node) => !node.querySelector(".jupyter-widgets, [class^=lfd-stand-in]") && (node.textContent.trim() || node.querySelector("img")));
      return [...written, ...still, ...figuresOf(cell)];
    };

    // One at a time, so that an error stops no other slide. Returns the first error.
    const run = async (cells) => {
      const errors = [];
      for (const cell of cells) notices.set(cell, make("p", { className: "lfd-waiting", textContent: "Running this slide’s code…" }));
      presentation?.refresh();
      await sessionContext.ready;
      for (const cell of cells) {
        const failed = await cell.constructor.execute(cell, sessionContext).then(() => null, (error) => ({ ename: "Stopped", evalue: error.message }));
        const outputs = cell.model.outputs.toJSON();
        const error = failed ?? outputs.find((output) => output.ename);
        const standIns = outputs.filter((output) => `${output.data?.["text/html"]}`.includes("lfd-stand-in")).length;
        for (const until = Date.now() + PATIENCE; figuresOf(cell).length < standIns && Date.now() < until;) await new Promise((wake) => setTimeout(wake, 30));
        if (error) errors.push(notices.set(cell, make("pre", { textContent: `${error.ename}: ${error.evalue}` })).get(cell).textContent);
        else notices.delete(cell);
        presentation?.refresh();
      }
      return errors[0];
    };

    const showCode = (shown, pane, close) => {
      const cells = shown.map(({ cell }) => cell).filter(isCode);
      const said = make("p", { role: "status", textContent: cells.length ? "" : "This slide has no code." });
      const before = cells.map(({ model }) => model.getMetadata(ORIGINAL) ?? model.sharedModel.getSource());
      const remember = () => cells.forEach(({ model }, n) => (model.sharedModel.getSource() === before[n] ? model.deleteMetadata(ORIGINAL) : model.setMetadata(ORIGINAL, before[n])));
      const runThem = async () => {
        said.textContent = "Running…";
        remember();
        await typeset(cells);
        said.textContent = (await run(cells)) ?? "";
        if (!said.textContent && said.isConnected) close();
      };
      const putBack = () => (cells.forEach(({ model }, n) => model.sharedModel.setSource(before[n])), runThem());
      const [sheet, tools] = [make("div", { className: "lfd-listing" }), make("nav")];
      tools.append(said, ...[["Run (Shift+Enter)", runThem], ["Undo my edits", putBack], ["Close (Page Down)", close]].map(([textContent, onclick]) => make("button", { textContent, onclick })));
      pane.append(sheet, tools);
      const editors = cells.map(({ model, contentFactory }) => contentFactory.editorFactory({ model, host: sheet.appendChild(make("div")), config: { lineWrap: true } }));
      editors[0]?.focus();
      sheet.addEventListener("keydown", (event) => {
        const isCommand = event.ctrlKey || event.metaKey;
        if (event.key === "Enter" && (event.shiftKey || isCommand)) runThem();
        else if (isCommand && event.key.toLowerCase() === "z") editors.find((editor) => editor.hasFocus())?.[event.shiftKey ? "redo" : "undo"]();
        else return;
        event.preventDefault();
        event.stopPropagation();
      }, true);
      pane.addEventListener("close", () => (remember(), editors.forEach((editor) => editor.dispose())), { once: true });
    };

    const present = async (place) => {
      if (presentation !== undefined) return;
      presentation = null;
      loaded ??= Promise.all([load("script", { src: `${folder}presenter.js` }), load("link", { rel: "stylesheet", href: `${folder}presenter.css` })]);
      const all = notebook.widgets.filter((cell) => cell.model.type !== "raw");
      await Promise.all([loaded, typeset(all)]);
      const cells = all.map((cell) => ({ cell, type: cell.model.getMetadata("slideshow")?.slide_type, blocks: () => blocksOf(cell) }));
      const left = ({ cell }) => {
        presentation = undefined;
        sessionStorage.removeItem(key());
        notices.forEach((notice, failed) => notice.matches("pre") && notices.delete(failed));
        notebook.activeCellIndex = notebook.widgets.indexOf(cell);
        notebook.scrollToCell(cell, "start");
        notebook.activate();
      };
      // A rehearsal's what-if must not reach the class unannounced. The first screen shows this.
      const edited = () => all.filter(({ model }) => model.getMetadata(ORIGINAL) !== undefined);
      const undoAll = make("button", { className: "lfd-edited", textContent: "Code that you edited is still in these slides. Undo all edits" });
      undoAll.onclick = async () => {
        for (const { model } of edited()) model.sharedModel.setSource(model.getMetadata(ORIGINAL)), model.deleteMetadata(ORIGINAL);
        await typeset(all.filter(isCode));
        run(all.filter(isCode)); // later slides may have built on an edit
      };
      const moved = (now) => {
        sessionStorage.setItem(key(), JSON.stringify(now));
        undoAll.hidden = !edited().length;
      };
      if (!hasRun) run(all.filter(isCode));
      sessionContext.ready.then(() => (hasRun = true));
      presentation = lfdPresent({ cells, moved, left, showCode }, place ?? cells.find(({ cell }) => cell === notebook.activeCell));
      document.querySelector(".lfd-hall").append(undoAll);
      // A copy of a link has lost Jupyter's own handler, and would download the lesson that it names.
      document.querySelector(".lfd-text").onclick = (event) => {
        const path = event.target.closest("a")?.href.split(`${app.serviceManager.serverSettings.baseUrl}files/`)[1];
        if (!path) return;
        event.preventDefault();
        presentation.leave();
        app.commands.execute("docmanager:open", { path: decodeURIComponent(path.split(/[?#]/)[0]) });
      };
    };

    panel.context.ready.then(() => {
      const place = JSON.parse(sessionStorage.getItem(key())); // the page was reloaded
      if (place || askedFor.endsWith(`/${panel.context.path}`)) present(place ?? [0, 0]);
    });
    return () => present();
  }

  const createNew = (panel) => {
    const onClick = presenterOf(panel);
    Object.values(shared["@jupyterlab/apputils"])[0].get().then((module) => {
      const button = new (module().ToolbarButton)({ label: "Present", tooltip: "Run this notebook, and show it as slides", onClick });
      if (!panel.toolbar.insertAfter("cellType", "lfd-present", button)) panel.toolbar.addItem("lfd-present", button);
    });
  };
  const activate = (jupyter) => {
    app = jupyter;
    if (parseInt(app.version) >= 4) app.docRegistry.addWidgetExtension("Notebook", { createNew });
  };
  (window._JUPYTERLAB ??= {})["lfd-presenter"] = {
    init: (scope) => void (shared = scope),
    get: async () => () => ({ __esModule: true, default: { id: "lfd-presenter:plugin", autoStart: true, activate } }),
  };
})();
