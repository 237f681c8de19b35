import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from engine.core.errors import UserError
from tests.samples import answer


@pytest.mark.parametrize("shape", ["moons", "circles", "blobs", "classes"])
def test_more_noise_makes_the_classes_harder_to_tell_apart(shape):
    found = answer(f'teachingSet(shape: "{shape}", rows: 400, noise: [0.05, 0.8])')
    low, high = (
        cross_val_score(KNeighborsClassifier(), rows[["x1", "x2"]], rows["class"]).mean()
        for _, rows in found.listings[0].frame.groupby("noise", observed=True)
    )
    assert low > high + 0.03
    assert found.charts[0].facet


def test_a_line_explains_as_much_as_its_note_says():
    found = answer('teachingSet(shape: "line", rows: 5000, noise: 0.5)')
    assert np.corrcoef(found.listings[0].frame[["x", "y"]].T)[0, 1] ** 2 == pytest.approx(0.8, abs=0.02)
    assert "80%" in " ".join(found.notes)


def test_only_a_line_takes_more_features():
    with pytest.raises(UserError, match="always has two"):
        answer('teachingSet(shape: "moons", features: 3)')
