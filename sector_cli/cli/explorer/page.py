"""Try Sector's settings in a browser. It calls only the public API, and shows users' text as plain text."""

import tempfile
from pathlib import Path
from typing import Any

import streamlit as st

import sector_cli

_RESPONSE = "Returns are free for 30 days. We also gift-wrap every order."
_REFERENCE = "You can return any item within 30 days. Returns cost nothing. Refunds take five working days."


def choose_settings() -> dict[str, Any]:
    with st.sidebar:
        st.header("Settings")
        return {
            "matcher": st.radio("Matcher", ["semantic", "sentcomp", "keycomp"]),
            "search": st.radio("Search", ["sequential", "ordered", "random"]),
            "max_window_size": st.slider("Largest window", 1, 5, 2),
            "combine_threshold": st.slider("Stop at", 0.0, 1.0, 1.0),
            "top_n_individual": st.slider("Best comparators", 1, 6, 2),
            "top_n_aggregated": st.slider("Best sentences", 1, 10, 2),
        }


def show_matches(response: str, reference: str, settings: dict[str, Any]) -> None:
    matches, final = sector_cli.run_sector(response, reference, **settings)
    left, right = st.columns(2)
    left.metric("Sector context similarity", f"{final['sector_context_similarity']:.3f}")
    right.metric("Weakest sentence", f"{min((m['scores']['geometric_mean_top_n'] for m in matches), default=0):.3f}")
    for match in matches:
        with st.container(border=True):
            sentence, window = st.columns(2)
            sentence.caption(f"Response sentence, scoring {match['scores']['geometric_mean_top_n']:.2f}")
            sentence.text(match["input_sentence"])
            window.caption("Its match in the reference")
            window.text(match["matched_reference"] or "(none)")
            st.caption(" · ".join(f"{name.replace('_', ' ')} {value:.2f}" for name, value in match["scores"].items()))


@st.cache_data(show_spinner="Scoring", max_entries=8)
def score_bank(content: bytes, suffix: str, settings: dict[str, Any]) -> tuple[Any, dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, f"bank{suffix}")).write_bytes(content)
        evaluation = sector_cli.evaluate(file, ["sector"], options={"sector": settings})
    return evaluation.to_dataframe(), evaluation.columns


def show_bank(settings: dict[str, Any]) -> None:
    if upload := st.file_uploader("A bank", ["csv", "tsv", "xlsx", "json", "jsonl"]):
        frame, columns = score_bank(upload.getvalue(), Path(upload.name).suffix, settings)
        frame.index += 1
        frame = frame.loc[:, ~frame.columns.duplicated()]
        st.dataframe(frame)
        row = frame.loc[st.number_input("Row", 1, len(frame))]
        show_matches(row[columns["response"]], row[columns.get("context") or columns["expected"]], settings)


st.set_page_config(page_title="sector-eval explore", layout="wide")
st.title("Explore Sector")
chosen = choose_settings()
try:
    if st.radio("Source", ["Two texts", "A bank"], horizontal=True) == "A bank":
        show_bank(chosen)
    else:
        boxes = st.columns(2)
        show_matches(boxes[0].text_area("Response", _RESPONSE), boxes[1].text_area("Reference", _REFERENCE), chosen)
except sector_cli.SectorError as error:
    st.error("This cannot be scored.")
    st.text(str(error))
