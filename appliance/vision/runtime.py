"""Process-wide settings under which vision runs fastest."""

import cv2
import numpy as np

_KEPT_BYTES = 8 << 20


def prepare_process() -> None:
    cv2.setNumThreads(1)  # its images are small, and other cores have their own work
    # glibc hands freed memory back, and every frame then faults it in again: a fifth of a read's
    # time. Once it has freed a block this large, it keeps twice as much.
    np.empty(_KEPT_BYTES, np.uint8)
