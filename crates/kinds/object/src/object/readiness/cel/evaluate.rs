//! Walks a query's tree.

use std::rc::Rc;

use super::fault::Fault;
use super::functions::call;
use super::operators::{field, negate};
use super::pattern::Patterns;
use super::syntax::{Body, Expr, Loop};
use super::value::{Key, Map, Type, Value};

pub fn evaluate(query: &Expr, object: Value) -> Result<Value, Fault> {
    Scope { object, variables: Vec::new(), patterns: Patterns::default() }.value(query)
}

struct Scope<'a> {
    object: Value,
    /// Those of the enclosing loops, the innermost last.
    variables: Vec<(&'a str, Value)>,
    patterns: Patterns,
}

impl<'a> Scope<'a> {
    fn value(&mut self, expr: &'a Expr) -> Result<Value, Fault> {
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Name(name) => self.look_up(name),
            Expr::List(items) => self.values(items).map(|items| Value::List(items.into())),
            Expr::Map(entries) => self.map(entries),
            Expr::Field(operand, name) => field(&self.value(operand)?, name),
            Expr::Has(operand, name) => Ok(Value::Bool(field(&self.value(operand)?, name).is_ok())),
            Expr::Not(operands) => self.truth("!", &operands[0]).map(|truth| Value::Bool(!truth)),
            Expr::Negate(operands) => negate(&self.value(&operands[0])?),
            Expr::And(operands) => decide(false, operands.iter().map(|operand| self.truth("&&", operand))),
            Expr::Or(operands) => decide(true, operands.iter().map(|operand| self.truth("||", operand))),
            Expr::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                let chosen = if self.truth("?:", condition)? { then } else { otherwise };
                self.value(chosen)
            }
            Expr::Binary(operator, operands) => operator.apply(&self.value(&operands[0])?, &self.value(&operands[1])?),
            Expr::Call(name, arguments) => call(name, &self.values(arguments)?, &mut self.patterns),
            Expr::Loop(macro_) => self.run(macro_),
        }
    }

    fn values(&mut self, exprs: &'a [Expr]) -> Result<Vec<Value>, Fault> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn truth(&mut self, operation: &str, expr: &'a Expr) -> Result<bool, Fault> {
        match self.value(expr)? {
            Value::Bool(truth) => Ok(truth),
            other => Err(Fault::wrong_types(operation, [&other])),
        }
    }

    /// A leading dot reaches past the variables of loops.
    fn look_up(&self, name: &str) -> Result<Value, Fault> {
        if let Some((_, value)) = self.variables.iter().rfind(|(variable, _)| *variable == name) {
            return Ok(value.clone());
        }
        match name.trim_start_matches('.') {
            "object" => Ok(self.object.clone()),
            global => Type::named(global).map(Value::Type).ok_or_else(|| Fault::Undeclared(name.to_owned())),
        }
    }

    fn map(&mut self, entries: &'a [(Expr, Expr)]) -> Result<Value, Fault> {
        let mut map = Map::new();
        for (key, value) in entries {
            let key = self.value(key)?;
            map.insert(Key::of(&key).ok_or_else(|| Fault::wrong_types("{key: ...}", [&key]))?, self.value(value)?);
        }
        Ok(Value::Map(Rc::new(map)))
    }

    fn run(&mut self, Loop { range, variable, body }: &'a Loop) -> Result<Value, Fault> {
        let name = match body {
            Body::All(_) => "all",
            Body::Exists(_) => "exists",
            Body::ExistsOne(_) => "exists_one",
            Body::Collect { .. } => "map or filter",
        };
        let items = match self.value(range)? {
            Value::List(items) => items,
            Value::Map(map) => map.keys().map(Key::value).collect(),
            other => return Err(Fault::wrong_types(name, [&other])),
        };
        let mut holds = |item, condition| self.with(variable, item, |scope| scope.truth(name, condition));
        match body {
            Body::All(condition) => decide(false, items.iter().map(|item| holds(item, condition))),
            Body::Exists(condition) => decide(true, items.iter().map(|item| holds(item, condition))),
            Body::ExistsOne(condition) => {
                let count: Result<usize, _> = items.iter().map(|item| holds(item, condition).map(usize::from)).sum();
                Ok(Value::Bool(count? == 1))
            }
            Body::Collect { condition, item: result } => {
                let mut results = Vec::new();
                for item in items.iter() {
                    if self.with(variable, item, |scope| scope.truth(name, condition))? {
                        results.push(self.with(variable, item, |scope| scope.value(result))?);
                    }
                }
                Ok(Value::List(results.into()))
            }
        }
    }

    fn with<T>(&mut self, variable: &'a str, value: &Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.push((variable, value.clone()));
        let result = work(self);
        self.variables.pop();
        result
    }
}

/// One operand that is `decisive` settles the result, whatever faults the others have: `fault && false` is false.
fn decide(decisive: bool, operands: impl Iterator<Item = Result<bool, Fault>>) -> Result<Value, Fault> {
    let mut first_fault = None;
    for operand in operands {
        match operand {
            Ok(truth) if truth == decisive => return Ok(Value::Bool(decisive)),
            Ok(_) => {}
            Err(fault) => first_fault = first_fault.or(Some(fault)),
        }
    }
    first_fault.map_or(Ok(Value::Bool(!decisive)), Err)
}
