"""The same two models on Google's runtime, from the `mediapipe` extra. It reports usage to Google."""

import io
import threading
import zipfile
from functools import cache

import numpy as np

from palmforge_models.hands.keypoints import LIKELY, MAX_HANDS, Hand
from palmforge_models.hands.warping import Pyramid
from palmforge_models.hands.weights import HandModelsError, Weights

VIEW_SIZE = 640


class MediaPipeFinder:
    """A `HandFinder`. Google's interface cannot skip the detector, so `look` runs both models."""

    def __init__(self, weights: Weights) -> None:
        bundle = io.BytesIO()
        with zipfile.ZipFile(bundle, "w") as task:
            task.writestr("hand_detector.tflite", weights.detector)
            task.writestr("hand_landmarks_detector.tflite", weights.landmarker)
        try:
            import mediapipe

            vision = mediapipe.tasks.vision
            model = mediapipe.tasks.BaseOptions(model_asset_buffer=bundle.getvalue())
            self._landmarker = cache(
                lambda least: vision.HandLandmarker.create_from_options(
                    vision.HandLandmarkerOptions(
                        model, num_hands=MAX_HANDS, min_hand_detection_confidence=least
                    )
                )
            )
            self._landmarker(LIKELY)
        except (ImportError, OSError) as error:
            raise HandModelsError(
                f"Google's runtime does not load: {error}. It needs the `mediapipe` extra, EGL and GLES."
            ) from error
        self._mediapipe = mediapipe
        self._lock = threading.Lock()

    def find(self, photo: Pyramid, square: np.ndarray, least: float = LIKELY) -> list[Hand]:
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, photo.rgb_view(square, VIEW_SIZE))
        with self._lock:
            found = self._landmarker(least).detect(image)
        return [
            Hand.seen_in(
                square,
                np.array([(point.x, point.y) for point in points]),
                side.score if side.category_name == "Right" else 1 - side.score,
            )
            for points, (side, *_) in zip(found.hand_landmarks, found.handedness, strict=True)
        ]

    def look(self, photo: Pyramid, square: np.ndarray) -> Hand | None:
        # Its detector needs more margin than the landmark network does.
        wider = square @ [[1.6, 0, -0.3], [0, 1.6, -0.3], [0, 0, 1]]
        centre = square @ [0.5, 0.5, 1]
        return min(
            self.find(photo, wider), key=lambda hand: np.linalg.norm(hand.centre - centre), default=None
        )
