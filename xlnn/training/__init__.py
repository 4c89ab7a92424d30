"""The recipes, from a plan's rows to a predictor; their algorithms; and the control that steers them."""

from xlnn.training.algorithms import fit_network, recipe_defaults
from xlnn.training.control import Control, Progress
from xlnn.training.cores import Task, cores_for, run_tasks
from xlnn.training.forecasting.directions import forecast_with_directions
from xlnn.training.forecasting.members import holt_winters, naive, theta
from xlnn.training.forecasting.recipe import ForecastRecipe
from xlnn.training.forecasting.structural import StructuralModel, Structure
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.learner import Learner, natural_cost
from xlnn.training.logarithm import LogTransform, TargetScale, bias_factors
from xlnn.training.loop import Activity
from xlnn.training.optimisers import Adam, GatedAdam, Hyperparameters, Soap
from xlnn.training.problem import Fit, Outcome, Problem
from xlnn.training.recipes import Fitted, NetworkRecipe, Recipe
from xlnn.training.scaling import Examples, Scaler, standard_scaling
from xlnn.training.signs import keeps_directions, signed_solution
from xlnn.training.stack import Stack
from xlnn.training.steps import Steps
from xlnn.training.surface import Surface

__all__ = [
    "Activity",
    "Adam",
    "Control",
    "Epoch",
    "Examples",
    "Fit",
    "Fitted",
    "ForecastRecipe",
    "GatedAdam",
    "Hyperparameters",
    "Learner",
    "LogTransform",
    "NetworkRecipe",
    "Outcome",
    "Problem",
    "Progress",
    "Recipe",
    "Scaler",
    "Soap",
    "Stack",
    "Steps",
    "StructuralModel",
    "Structure",
    "Surface",
    "TargetScale",
    "Task",
    "bias_factors",
    "cores_for",
    "epochs_in",
    "fit_network",
    "forecast_with_directions",
    "holt_winters",
    "keeps_directions",
    "naive",
    "natural_cost",
    "recipe_defaults",
    "run_tasks",
    "signed_solution",
    "standard_scaling",
    "theta",
]
