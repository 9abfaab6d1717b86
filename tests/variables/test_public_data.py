import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

import islib_core as il


def test_petrobras_dropouts_are_caught_without_false_alarms(public_data):
    frame = il.read(public_data / "petrobras" / "real_process_data.csv").frame
    train, test = frame["2017-12-24 12:00":"2018-01-01"], frame["2018-01-02":]
    selection = il.select_variables(train, "tag100")
    alarm = il.train(train, "tag100", inputs=selection).score(test)["alarm"]

    fault = (test.index >= "2018-01-02 06:00") & (test.index <= "2018-01-02 09:00")
    assert selection.inputs[0] == ("tag102", 0)
    assert alarm[fault & (test["tag100"] < -2.4)].tolist() == [True] * 12
    assert alarm[~fault].mean() <= 0.01


def test_the_debutanizer_is_predicted_from_process_inputs_alone(public_data):
    values = np.loadtxt(public_data / "debutanizer" / "debutanizer_data.txt", skiprows=3)
    frame = pd.DataFrame(values, columns=[*"1234567", "y"])
    train = frame[:-790]
    monitor = il.train(train, "y", inputs=il.select_variables(train, "y", max_lag=20))
    assert r2_score(frame["y"][-790:], monitor.score(frame[-790:])["prediction"]) >= 0.7
