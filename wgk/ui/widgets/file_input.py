"""A file picker that passes on each upload and then clears itself, so that it is never stale."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from wgk.io.options import InputFile
from wgk.ui.state import store


@dataclass
class _FileInputState:
    upload_counts: Counter[str] = field(default_factory=Counter)


def render_file_input(label: str, key: str, on_upload: Callable[[InputFile], object]) -> None:
    """Show a file picker. `on_upload` receives every upload, even the same file twice."""
    upload_counts = store.get_feature_state(_FileInputState).upload_counts
    widget_key = f"{key}-{upload_counts[key]}"  # Only a new key clears a Streamlit uploader.

    def handle_upload() -> None:
        upload = st.session_state[widget_key]
        # After an interrupted rerun, the widget still refers to the upload that was removed below.
        if isinstance(upload, UploadedFile):
            upload_counts[key] += 1
            # Streamlit would keep the upload until the session ends, even if it is refused.
            if context := get_script_run_ctx():
                manager: Any = context.uploaded_file_mgr
                manager.remove_file(context.session_id, upload.file_id)
            on_upload(InputFile(upload.name, upload.getvalue()))

    st.file_uploader(label, key=widget_key, on_change=handle_upload)
