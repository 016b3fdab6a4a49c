"""Converting a fitted estimator to the plain parts that a model file can store."""

from typing import Any

from catboost import CatBoostRegressor
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor

from betonflow.models.hierarchy.estimator import BlendRegressor
from betonflow.models.lssvm.estimator import LSSVMRegressor
from betonflow.models.lssvm.fusion import ResidualFusionRegressor
from betonflow.models.lssvm.self_tuning import DELSSVMRegressor
from betonflow.models.oblivious import ObliviousTrees
from betonflow.models.portable import Forest, Fusion, Imputed
from betonflow.models.trees.estimator import TreeEnsembleRegressor


def portable(fitted: Any) -> Any:
    """Return a predictor that gives the same predictions as `fitted`, made of storable parts."""
    match fitted:
        case BlendRegressor():
            return fitted.hierarchy_
        case LSSVMRegressor():
            return fitted.machine_
        case DELSSVMRegressor():
            return portable(fitted.lssvm_)
        case ResidualFusionRegressor():
            learners = tuple(map(portable, fitted.learners_))
            return Fusion(
                portable(fitted.base_), fitted.model_.imputer, learners, portable(fitted.combiner_)
            )
        case TreeEnsembleRegressor():
            return Imputed(fitted.imputer_, portable(fitted.ensemble_))
        case RandomForestRegressor() | ExtraTreesRegressor():
            return Forest.gather(fitted.estimators_, divisor=len(fitted.estimators_))
        case GradientBoostingRegressor():
            trees, start = list(fitted.estimators_.ravel()), fitted.init_.constant_.item()
            return Forest.gather(trees, weight=fitted.learning_rate, start=start)
        case CatBoostRegressor():
            return ObliviousTrees.of(fitted)
    return fitted
